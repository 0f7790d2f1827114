import { liveArea } from './live-area.ts';
import { note } from './output.ts';
import { oneLine } from './plain-text.ts';

export interface ProgressBar {
  /** `share` runs from 0 to 1. A new title starts a new bar. */
  update(title: string, share: number, detail: string): void;
  end(): void;
}

const WIDTH = 24;

/** A bar on a terminal. Elsewhere, a line for each tenth. */
export async function progressBar(): Promise<ProgressBar> {
  const live = await liveArea();
  let line: string | undefined;
  let logged = '';
  return {
    update(title, share, detail) {
      const done = Math.min(Math.max(share || 0, 0), 1);
      const filled = Math.round(done * WIDTH);
      if (line === undefined) live?.show((spinner) => `${spinner} ${line}`);
      line = `${oneLine(title, 60)} ${'█'.repeat(filled)}${'░'.repeat(WIDTH - filled)} ${Math.floor(done * 100)}% ${detail}`;
      const tenth = `${title} ${Math.floor(done * 10)}`;
      if (!live && tenth !== logged) note(line);
      logged = tenth;
    },
    end() {
      if (line !== undefined) live?.hide();
      line = undefined;
    },
  };
}
