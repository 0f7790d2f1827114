import { cpus } from 'node:os';

/** The value below which the given share of the samples lies. */
export function quantile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const below = sorted[Math.floor(place)] ?? Number.NaN;
  const above = sorted[Math.ceil(place)] ?? Number.NaN;
  return below + (above - below) * (place % 1);
}

export function median(samples: readonly number[]): number {
  return quantile(samples, 0.5);
}

/** Takes one sample of each contender in turn, round after round, so that a busy moment falls on all alike. */
export async function interleave<Name extends string, Sample>(
  rounds: number,
  contenders: Record<Name, () => Sample | Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>;
  for (let round = 0; round < rounds; round++) {
    for (const name of names) samples[name].push(await contenders[name]());
  }
  return samples;
}

/** A median with the middle half of its samples: `4.2 ms (4.0–4.6)`. */
export function spread(samples: readonly number[], unit: string): string {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) =>
    Number(quantile(samples, share).toPrecision(3)),
  );
  return `${middle} ${unit} (${low}–${high})`;
}

/** Prints a Markdown table under a heading that names the machine. */
export function printTable(
  title: string,
  header: readonly string[],
  rows: readonly (string | number)[][],
  nodeVersion: string = process.versions.node,
): void {
  const machine = `Node ${nodeVersion}, ${cpus().length} × ${cpus()[0]?.model}`;
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n### ${title} (${machine})\n\n${lines.join('\n')}`);
}

export function percent(part: number, whole: number): string {
  return whole ? `${((100 * part) / whole).toFixed(1)}%` : 'n/a';
}
