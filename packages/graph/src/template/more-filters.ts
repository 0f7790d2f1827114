interface Filter {
  /** Its parameters in Jinja's order, each with its default. */
  defaults?: Record<string, unknown>;
  apply(value: unknown, options: Record<string, unknown>): unknown;
}

/** Filters of Jinja that prompts often use, and that the library lacks. They work on plain data. */
export const MORE_FILTERS: ReadonlyMap<string, Filter> = new Map<string, Filter>([
  ['truncate', { defaults: { length: 255, killwords: false, end: '...', leeway: 5 }, apply: truncate }],
  ['wordcount', { apply: (value) => String(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0 }],
  [
    'round',
    {
      defaults: { precision: 0 },
      apply: (value, { precision }) => Number(numberOf(value).toFixed(numberOf(precision))),
    },
  ],
  ['sum', { apply: (value) => numbersOf(value).reduce((sum, each) => sum + each, 0) }],
  ['min', { apply: (value) => numbersOf(value).sort((a, b) => a - b)[0] }],
  ['max', { apply: (value) => numbersOf(value).sort((a, b) => b - a)[0] }],
]);

function truncate(value: unknown, { length, killwords, end, leeway }: Record<string, unknown>): string {
  const characters = [...String(value)];
  if (characters.length <= numberOf(length) + numberOf(leeway)) return String(value);
  const start = characters.slice(0, Math.max(0, numberOf(length) - String(end).length)).join('');
  const space = killwords ? -1 : start.lastIndexOf(' ');
  return `${space < 0 ? start : start.slice(0, space)}${end}`;
}

function numberOf(value: unknown): number {
  if (typeof value === 'number') return value;
  throw new Error('a filter needs a number here. Convert a text with | float');
}

function numbersOf(value: unknown): number[] {
  if (Array.isArray(value)) return value.map(numberOf);
  throw new Error('a filter needs a list of numbers here');
}
