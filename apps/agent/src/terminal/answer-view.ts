import { print } from './output.ts';
import { plainStream } from './plain-text.ts';
import { isLiveTerminal } from './style.ts';

/** A model's text on its way to stdout. */
export interface AnswerView {
  push(text: string): void;
  /** While text is arriving, what the live area shows in place of the spinner. */
  growing(): string | undefined;
  /** Ends the text so far with a newline. More may follow. */
  end(): void;
}

/** Rendered Markdown on a terminal; the text as it came when piped. */
export async function answerView(): Promise<AnswerView> {
  return process.stdout.isTTY && isLiveTerminal() ? renderedAnswer() : plainAnswer();
}

function plainAnswer(): AnswerView {
  const clean = plainStream();
  let last = '';
  function push(text?: string): void {
    const shown = clean(text);
    if (shown) print(shown);
    last = shown || last;
  }
  return {
    push,
    growing: () => (last ? '' : undefined),
    end() {
      push();
      if (last && !last.endsWith('\n')) print('\n');
      last = '';
    },
  };
}

async function renderedAnswer(): Promise<AnswerView> {
  const { MarkdownStream } = await import('./markdown.ts');
  const markdown = new MarkdownStream();
  const clean = plainStream();
  let open = false;
  return {
    push(text) {
      markdown.push(clean(text));
      open = true;
    },
    // Rendering once a frame, not once a piece, keeps a long answer cheap.
    growing() {
      if (!open) return undefined;
      const { complete, growing } = markdown.take();
      if (complete) print(complete);
      return growing;
    },
    end() {
      markdown.push(clean());
      if (open) print(markdown.take(true).complete);
      open = false;
    },
  };
}
