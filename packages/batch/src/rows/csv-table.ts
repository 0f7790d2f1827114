import { type CsvRecord, csvRecords } from './csv-records.ts';
import { type Line, TOO_LONG } from './lines.ts';
import { namesOf, placesOf, type Row, type Table, type Wanted, wordsOf } from './table.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** The header is looked for among this many records. */
const SAMPLE = 30;

interface Header {
  delimiter: string;
  line: number;
  cells: string[];
}

/** Throws if there is no header, or if a wanted name fits two columns. */
export function csvTable(lines: () => Iterable<Line>, wanted: Wanted): Table {
  const { delimiter, line: headerLine, cells: header } = findHeader(lines, namesOf(wanted));
  const width = header.findLastIndex(Boolean) + 1;
  const named = header.flatMap((name, place) => (name ? [{ name, place }] : []));
  const matched = namesOf(wanted).flatMap((name) => {
    const [place, other] = placesOf(name, header);
    if (place === undefined) return [];
    if (other === undefined) return [{ name, place }];
    throw new Error(
      `columns ${place + 1} and ${other + 1} on line ${headerLine} are both named "${name}". Rename one`,
    );
  });
  const taken = wanted.optional === 'all' ? [...named, ...matched] : matched;
  const needed = matched.filter(({ name }) => wanted.required.includes(name));

  function toRow({ line, cells, fault }: CsvRecord): Row {
    if (!cells) return { line, whole: {}, fault };
    const pick = (columns: typeof named) =>
      Object.fromEntries(columns.map(({ name, place }) => [name, cells[place] ?? '']));
    const whole = pick(named);
    const filled = cells.findLastIndex(Boolean) + 1;
    if (filled > header.length)
      return {
        line,
        whole,
        fault: `it has ${filled} cells, and the header has ${width}. Put quotes around a cell that holds ${JSON.stringify(delimiter)}`,
      };
    const lacking = needed.find(({ place }) => place >= cells.length);
    if (lacking)
      return {
        line,
        whole,
        fault: `it has ${cells.length} of ${width} cells, and none for "${lacking.name}"`,
      };
    return { line, whole, values: pick(taken) };
  }

  return {
    format: 'csv',
    delimiter,
    columns: new Set(named.map(({ name }) => name)),
    *rows() {
      for (const record of csvRecords(after(headerLine - 1, lines()), delimiter)) {
        // Joined exports repeat their header. With one column that can't be told from data.
        const isHeader =
          record.line === headerLine ||
          (width > 1 && header.every((name, place) => name === (record.cells?.[place] ?? '')));
        if (!isHeader) yield toRow(record);
      }
    },
  };
}

function* after(number: number, lines: Iterable<Line>): Generator<Line, void> {
  for (const line of lines) if (line.number > number) yield line;
}

/**
 * The header is the record that has the most wanted names, under whichever delimiter gives it those. Among equals it
 * is the first that is as full as the records below it, which passes over titles and notes.
 */
function findHeader(lines: () => Iterable<Line>, names: string[]): Header {
  const folded = new Set(names.map(wordsOf));
  let best: { delimiter: string; line: number; score: number[] } | undefined;
  let firstFault: string | undefined;
  for (const delimiter of DELIMITERS) {
    const sample: { line: number; matches: number; width: number }[] = [];
    let faults = 0;
    for (const { line, cells, fault } of csvRecords(lines(), delimiter)) {
      if (!cells) {
        firstFault ??= `line ${line}: ${fault}`;
        if (fault === TOO_LONG || ++faults >= SAMPLE) break;
      } else if (!/^sep=/i.test(cells[0] ?? '')) {
        const matches = new Set(cells.map(wordsOf).filter((cell) => folded.has(cell))).size;
        // pandas and R leave the first column, their index, without a name.
        const width = cells.filter((cell, place) => !place || cell.trim()).length;
        if (sample.push({ line, matches, width }) >= SAMPLE) break;
      }
    }
    const usual = sample.map(({ width }) => width).sort((a, b) => a - b)[sample.length >> 1] ?? 0;
    for (const { line, matches, width } of sample) {
      const score = [matches, Math.min(width, usual)];
      const lead = score.map((value, index) => value - (best?.score[index] ?? -1)).find(Boolean) ?? 0;
      if (lead > 0) best = { delimiter, line, score };
    }
  }
  if (!best) throw new Error(firstFault ?? 'it has no header and no rows');
  const [header] = csvRecords(after(best.line - 1, lines()), best.delimiter);
  return { ...best, cells: header?.cells?.map((cell) => cell.trim()) ?? [] };
}
