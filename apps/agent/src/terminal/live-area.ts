import { beforeOutput, screen } from './output.ts';
import { isLiveTerminal, paint } from './style.ts';

/** The lines at the foot of a terminal that are drawn again and again: a spinner, or text that is still growing. */
export interface LiveArea {
  /** Shows what `draw` gives, anew for each frame. It gets the spinner's current sign. */
  show(draw: (spinner: string) => string): void;
  hide(): void;
}

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const MAX_CHARS = 10_000;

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

/** log-update would erase as many rows as it drew, and so leave some behind once a narrowed window has wrapped them anew. */
async function createLiveArea(): Promise<LiveArea> {
  const { default: wrap } = await import('wrap-ansi');
  const stderr = screen();
  let timer: NodeJS.Timeout | undefined;
  let frame = 0;
  let drawn = '';
  beforeOutput(clear);

  const rowsOf = (text: string): string[] =>
    wrap(text, stderr.columns || 80, { hard: true, wordWrap: false, trim: false }).split('\n');
  const erasure = (): string => (drawn ? `\r\x1b[${rowsOf(drawn).length}A\x1b[J` : '');

  function clear(): void {
    if (drawn) stderr.write(erasure());
    drawn = '';
  }

  function update(text: string): void {
    // What scrolls off the screen cannot be erased, so room is left for the rows that narrowing adds.
    const most = Math.ceil((stderr.rows || 24) / 3);
    const tail = text.split('\n').slice(-most).join('\n').slice(-MAX_CHARS);
    const next = rowsOf(tail.replaceAll('\t', '    ')).slice(-most).join('\n');
    if (next !== drawn) stderr.write(`${erasure()}${next}\n`);
    drawn = next;
  }

  function hide(): void {
    clearInterval(timer);
    clear();
  }

  function show(draw: (spinner: string) => string): void {
    hide();
    timer = setInterval(() => {
      if (holds) return;
      const text = draw(paint('cyan', FRAMES.charAt(frame++ % FRAMES.length)));
      if (text) update(text);
      else clear();
    }, FRAME_MS).unref();
  }

  return { show, hide };
}
