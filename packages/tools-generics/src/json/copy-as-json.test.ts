import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { call, check } from '../../test/calls.ts';
import { toolResult } from '../index.ts';

describe('an input', () => {
  it('is refused past a limit, and taken just under it', async () => {
    const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);
    expect((await check({}, nested(64))).error).toBeUndefined();
    expect((await check({}, nested(65))).error.message).toContain('64 levels');
    expect((await check({}, nested(100_000))).error.code).toBe('invalid_input');
    expect((await check({}, { text: 'x'.repeat(16 * 2 ** 20 - 20) })).error).toBeUndefined();
    expect(await check({}, { text: 'é'.repeat(9 * 2 ** 20) })).toMatchObject({
      input: null,
      error: { code: 'invalid_input', message: expect.stringContaining('16 MiB') },
    });
  });
});

describe('a result', () => {
  it('is recorded as faithful JSON', async () => {
    const value = {
      at: new Date(0),
      ids: new Set([2n ** 63n, 1n]),
      map: new Map([['a', 1]]),
      gone: undefined,
    };
    expect((await call(() => value)).output).toEqual({
      at: '1970-01-01T00:00:00.000Z',
      ids: ['9223372036854775808', 1],
      map: { a: 1 },
    });
    expect((await call(() => {})).output).toBeNull();
    const content = [{ type: 'text', text: 'one' }];
    expect(await call(() => toolResult(1, content))).toMatchObject({ output: 1, content });
  });

  it('is refused if JSON cannot carry it, or it is too large', async () => {
    const loop = {};
    loop.self = [loop];
    expect((await call(() => ({ mean: [Number.NaN] }))).error.message).toContain('mean[0] is NaN');
    expect((await call(() => loop)).error.message).toContain('self[0] is a reference to itself');
    expect((await call(() => Array(1e6).fill('x'.repeat(1e6)))).error.message).toContain('64 MiB');
  });

  it.each([
    [new Response('text'), 'a Response (read the data out of it)'],
    [
      new Map([
        [1, 'a'],
        ['1', 'b'],
      ]),
      'two keys that read "1"',
    ],
    [{ *[Symbol.iterator]() {} }, 'an iterator'],
    [Array.from({ length: 40 }).reduce((half) => [half, half], []), '64 MiB'],
  ])('is refused rather than changed (%#)', async (value, message) => {
    expect((await call(() => value)).error.message).toContain(message);
  });

  it('is whole when it has very many parts, some of them shared', async () => {
    const value = Array(3).fill([...Array(100_000).keys()]);
    expect(JSON.stringify((await call(() => value)).output)).toBe(JSON.stringify(value));
  });

  it('counts as large as its JSON text, less escapes', async () => {
    const property = fc.asyncProperty(fc.json({ stringUnit: 'grapheme' }), async (json) => {
      const value = JSON.parse(json);
      const text = JSON.stringify(value);
      const size = Buffer.byteLength(text.replace(/\\./g, '_'));
      const within = (maxResultBytes) => call(() => value, { limits: { maxResultBytes } });
      expect(JSON.stringify((await within(size)).output)).toBe(text);
      expect((await within(size - 1)).error.code).toBe('tool_error');
    });
    await fc.assert(property, { seed: 5 });
  });
});
