import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { batchIdOf } from './batch-id.ts';

it('keeps an id of format 1 for as long as its results are there', () => {
  const folder = mkdtempSync(join(tmpdir(), 'batch-id-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const out = join(folder, 'out.jsonl');
  writeFileSync(out, '');
  copyFileSync(new URL('fixtures/batch-id-v1.json', import.meta.url), `${out}.temporal`);
  expect(batchIdOf(out)).toBe('0a1b2c3d4e5f');
  rmSync(out);
  expect(batchIdOf(out)).not.toBe('0a1b2c3d4e5f');
});
