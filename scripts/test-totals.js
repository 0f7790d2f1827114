// Adds up the summaries that vitest and unittest printed into a log.
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

const log = stripVTControlCharacters(readFileSync(process.argv[2] ?? 0, 'utf8'));
const totals = { passed: 0, failed: 0, skipped: 0 };

/** @type {(pattern: RegExp, text: string) => number} */
const sum = (pattern, text) =>
  [...text.matchAll(pattern)].reduce((total, [, count]) => total + Number(count), 0);

for (const [summary] of log.matchAll(/^\s+Tests\s+\d.*\(\d+\)$/gm)) {
  totals.passed += sum(/(\d+) passed/g, summary);
  totals.failed += sum(/(\d+) failed/g, summary);
  totals.skipped += sum(/(\d+) skipped/g, summary);
}
for (const [, ran, verdict = ''] of log.matchAll(/^Ran (\d+) tests? in .*\n\n((?:OK|FAILED).*)/gm)) {
  const failed = sum(/(?:failures|errors)=(\d+)/g, verdict);
  const skipped = sum(/skipped=(\d+)/g, verdict);
  totals.passed += Number(ran) - failed - skipped;
  totals.failed += failed;
  totals.skipped += skipped;
}

console.log(
  `${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`,
);
