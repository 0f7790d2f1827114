import { type Line, MAX_ROW_CHARS } from './lines.ts';

export type CsvRecord = { line: number } & (
  | { cells: string[]; fault?: undefined }
  | { cells?: undefined; fault: string }
);

export const TOO_LONG: string = `it is longer than the limit of ${MAX_ROW_CHARS} characters`;

/**
 * The records of a CSV file, less the empty ones. After a stray quote, reading goes on at the next line. CSV
 * libraries take all that follows into the open cell, and so would lose good rows.
 */
export function* csvRecords(lines: Iterable<Line>, delimiter: string): Generator<CsvRecord, void> {
  const source = lines[Symbol.iterator]();
  const putBack: Line[] = [];
  const next = (): Line | undefined => putBack.pop() ?? source.next().value;
  try {
    for (let first = next(); first; first = next()) {
      const { number: line, text } = first;
      const taken: Line[] = [];
      const cells =
        text === undefined
          ? undefined
          : splitCells(text.replace(/^\ufeff/, ''), delimiter, () => {
              const more = next();
              if (more) taken.push(more);
              return more?.text;
            });
      if (cells?.some(Boolean)) yield { line, cells };
      if (cells) continue;
      for (const more of taken.reverse()) putBack.push(more);
      yield {
        line,
        fault:
          text === undefined
            ? TOO_LONG
            : 'a quote is not closed where its cell ends. Write a quote inside a cell as ""',
      };
    }
  } finally {
    source.return?.();
  }
}

/** Gives nothing if a quote is out of place. Cells without quotes are trimmed. */
function splitCells(
  firstLine: string,
  delimiter: string,
  nextLine: () => string | undefined,
): string[] | undefined {
  const cells: string[] = [];
  let text = firstLine;
  let at = 0;
  for (;;) {
    while (text[at] === ' ') at++;
    let quoted: string | undefined;
    if (text[at] === '"') {
      quoted = '';
      for (at++; ; ) {
        const quote = text.indexOf('"', at);
        if (quote < 0) {
          quoted += `${text.slice(at)}\n`;
          const more = quoted.length > MAX_ROW_CHARS ? undefined : nextLine();
          if (more === undefined) return undefined;
          [text, at] = [more, 0];
          continue;
        }
        const isDoubled = text[quote + 1] === '"';
        quoted += text.slice(at, isDoubled ? quote + 1 : quote);
        at = quote + (isDoubled ? 2 : 1);
        if (!isDoubled) break;
      }
    }
    const end = text.indexOf(delimiter, at);
    const bare = text.slice(at, end < 0 ? undefined : end).trim();
    if (quoted !== undefined && bare) return undefined;
    cells.push(quoted ?? bare);
    if (end < 0) return cells;
    at = end + 1;
  }
}
