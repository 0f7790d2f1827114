import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lock, waitForLock } from './lock.ts';

function newFile(): string {
  const folder = mkdtempSync(join(tmpdir(), 'lock-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'file');
}

/** Leaves a claim as another process would: ours, under another name. */
function leaveClaim(file: string, rename: (own: string) => string): string {
  const release = lock(file, '');
  const claim = join(`${file}.lock`, rename(readdirSync(`${file}.lock`)[0]));
  release();
  mkdirSync(`${file}.lock`);
  writeFileSync(claim, '');
  return claim;
}

test('the lock of a process that is gone is free at once, and leaves nothing behind', () => {
  const file = newFile();
  leaveClaim(file, (own) => own.replace(/^\d+/, `${spawnSync(process.execPath, ['-v']).pid}`));
  lock(file, '')();
  expect(existsSync(`${file}.lock`)).toBe(false);
});

test.runIf(process.platform === 'linux')('a later process with the same id does not hold the lock', () => {
  const file = newFile();
  leaveClaim(file, (own) => own.replace(/-\d+/, '-1'));
  expect(() => lock(file, '')()).not.toThrow();
});

test('a holder on another host counts until it falls silent', () => {
  const file = newFile();
  const claim = leaveClaim(file, (own) => `${own}.other`);
  expect(() => lock(file, 'Wait.')).toThrow(/open in another toolspan .*\.other.* Wait\.$/);
  utimesSync(claim, 0, 0);
  lock(file, '')();
});

test('a waiter is told of the wait, and gets its turn or can give up', async () => {
  const file = newFile();
  const release = lock(file, '');
  const stop = new AbortController();
  await expect(waitForLock(file, { onWait: () => stop.abort(), signal: stop.signal })).rejects.toThrow(
    'abort',
  );
  const releaseAgain = await waitForLock(file, { onWait: release, signal: undefined });
  expect(() => lock(file, '')).toThrow('open in this process already');
  releaseAgain();
});
