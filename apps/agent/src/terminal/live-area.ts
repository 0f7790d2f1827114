import { beforeOutput } from './output.ts';
import { isLiveTerminal, paint } from './style.ts';

/** The lines at the foot of a terminal that are drawn again and again: a spinner, or text that is still growing. */
export interface LiveArea {
  /** Shows what `draw` gives, anew for each frame. It gets the spinner's current sign. */
  show(draw: (spinner: string) => string): void;
  hide(): void;
}

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;

let area: Promise<LiveArea> | undefined;
let holds = 0;

/** The process's one live area, or nothing if stderr is not a terminal. */
export async function liveArea(): Promise<LiveArea | undefined> {
  if (isLiveTerminal()) area ??= createLiveArea();
  return area;
}

/** Keeps the live area from drawing while `work` has the terminal. */
export async function withoutLiveArea<T>(work: () => Promise<T>): Promise<T> {
  holds++;
  try {
    return await work();
  } finally {
    holds--;
  }
}

async function createLiveArea(): Promise<LiveArea> {
  const { createLogUpdate } = await import('log-update');
  const update = createLogUpdate(process.stderr, { showCursor: true });
  let timer: NodeJS.Timeout | undefined;
  let frame = 0;
  beforeOutput(update.clear);

  function hide(): void {
    clearInterval(timer);
    update.clear();
  }

  function show(draw: (spinner: string) => string): void {
    hide();
    timer = setInterval(() => {
      if (holds) return;
      const text = draw(paint('cyan', FRAMES.charAt(frame++ % FRAMES.length)));
      if (text) update(text);
      else update.clear();
    }, FRAME_MS).unref();
  }

  return { show, hide };
}
