import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import {
  callTool,
  callTools,
  factoryTool,
  ToolRegistry,
  toolError,
  toolResult,
  wrapMCPTool,
} from '../index.ts';

function call(handler, { input, inputSchema, ...options } = {}) {
  const registry = new ToolRegistry([wrapMCPTool({ name: 'f', inputSchema, handler })]);
  return callTool({ name: 'f', input }, { registry, ...options });
}
const check = (inputSchema, input, options) => call((value) => value, { inputSchema, input, ...options });
const object = (properties, required = []) => ({ type: 'object', properties, required });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const list = (items) => ({ type: 'array', items });

afterEach(() => vi.useRealTimers());

describe('resolve', () => {
  it.each(['file_raed', 'FileRead', 'read_file', 'functions.file_read'])(
    'suggests file_read for %s',
    async (name) => {
      const registry = new ToolRegistry(
        ['shell_exec', 'file_read'].map((known) => factoryTool(known, () => 1)),
      );
      const { error } = await callTool({ name }, { registry });
      expect(error).toEqual({
        code: 'unknown_tool',
        message: expect.stringContaining('Did you mean file_read?'),
      });
    },
  );
});

describe('repair', () => {
  it.each([
    [object({ tags: list(string) }), { tags: '["a","b"]' }, { tags: ['a', 'b'] }, ['tags']],
    [object({ n: integer, s: string }), { n: '3', s: '["a"]' }, { n: 3, s: '["a"]' }, ['n']],
    [object({ n: integer }), { n: null }, {}, ['n']],
    [object({ ns: list(integer) }), '{"ns": "[\\"1\\"]"}', { ns: [1] }, ['input', 'ns', 'ns[0]']],
    [object({ n: { anyOf: [integer, { type: 'null' }] } }), { n: '4' }, { n: 4 }, ['n']],
    [
      z.object({ on: z.boolean(), n: z.number().optional() }),
      { on: 'true', n: null },
      { on: true },
      ['on', 'n'],
    ],
    [
      { anyOf: [object({ id: string, n: integer }), object({ id: integer, k: integer }, ['k'])] },
      { id: '1', n: '2' },
      { id: '1', n: 2 },
      ['n'],
    ],
  ])('finds the one reading that passes (%#)', async (schema, input, output, paths) => {
    const record = await check(schema, input);
    expect(record).toMatchObject({ input: output, output });
    expect(record.repairs.map((repair) => repair.path)).toEqual(paths);
  });

  it.each([
    ['cut-off JSON', object({ tags: list(string) }), { tags: '["a","b' }],
    ['a number that would lose digits', object({ n: integer }), { n: '12345678901234567890' }],
    ['null for a required field', object({ n: integer }, ['n']), { n: null }],
    ['two readings', { anyOf: [object({ a: integer }), object({ b: integer })] }, { a: '1', b: '2' }],
  ])('does not guess at %s', async (_, schema, input) => {
    expect(await check(schema, input)).toMatchObject({
      input,
      repairs: [],
      error: { code: 'invalid_input' },
    });
  });

  it('can be turned off', async () => {
    expect((await check(object({ n: integer }), { n: '3' }, { repair: false })).error.code).toBe(
      'invalid_input',
    );
  });

  it('undoes any quoting of fields, and leaves a valid input alone', async () => {
    const schema = object({
      s: string,
      n: integer,
      ns: list(integer),
      o: object({ on: { type: 'boolean' } }),
    });
    const valid = fc.record({
      s: fc.json(),
      n: fc.integer(),
      ns: fc.array(fc.integer()),
      o: fc.record({ on: fc.boolean() }),
    });
    const property = fc.asyncProperty(valid, fc.subarray(['n', 'ns', 'o']), async (input, quoted) => {
      const sent = {
        ...input,
        ...Object.fromEntries(quoted.map((key) => [key, JSON.stringify(input[key])])),
      };
      const record = await check(schema, sent);
      expect(record.output).toEqual(input);
      expect(record.repairs).toHaveLength(quoted.length);
    });
    await fc.assert(property, { seed: 1 });
  });

  it('answers any input with a record, and never changes the request', async () => {
    const schema = object({ a: { oneOf: [list({ $ref: '#' }), integer, false] }, b: { enum: [1, 'x'] } }, [
      'a',
    ]);
    const property = fc.asyncProperty(
      fc.dictionary(fc.constantFrom('a', 'b', '__proto__'), fc.jsonValue()),
      async (input) => {
        const before = JSON.stringify(input);
        const { error } = await check(schema, input);
        expect(error?.message ?? 'Invalid input for f. passed').toMatch(/^Invalid input for f\. \S/);
        expect(JSON.stringify(input)).toBe(before);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });
});

describe('validate', () => {
  it('names each field and what it expected', async () => {
    const schema = {
      ...object({ unit: { enum: ['c', 'f'] }, days: list({ $ref: '#/$defs/day' }), city: string }, ['city']),
      additionalProperties: false,
      $defs: { day: { type: 'integer', minimum: 1 } },
    };
    const { error } = await check(schema, { unit: 'k', days: [0, 'x'], ctiy: 'Oslo' });
    expect(error.message).toBe(
      'Invalid input for f. city: required, but missing; ctiy: not allowed here; leave it out; ' +
        'unit: expected "c" or "f", got "k"; days[0]: expected at least 1, got 0; days[1]: expected integer, got "x"',
    );
  });

  it('speaks only of the branch of a union that was meant', async () => {
    const shape = (kind, size) => object({ kind: { const: kind }, [size]: integer }, ['kind', size]);
    const schema = { oneOf: [shape('circle', 'radius'), shape('square', 'side')] };
    expect((await check(schema, { kind: 'square' })).error.message).toMatch(
      /f\. side: required, but missing$/,
    );
    expect((await check(schema, { kind: 'oval' })).error.message).toMatch(
      /f\. kind: expected "circle" or "square", got "oval"$/,
    );
  });

  it.each([
    [{ type: 'string', nullable: true }, null, 3],
    [{ type: 'number', minimum: 0, exclusiveMinimum: true }, 1, 0],
    [{ type: 'string', pattern: '^[a-z]\\:\\-\\d$' }, 'a:-1', 'a1'],
    [{ type: 'string', pattern: '(?P<python>x)', required: true }, 'y', 3],
  ])('reads the dialect of %j', async (field, good, bad) => {
    expect((await check(object({ a: field }, ['a']), { a: good })).error).toBeUndefined();
    expect((await check(object({ a: field }, ['a']), { a: bad })).error.code).toBe('invalid_input');
  });

  it('refuses an input past a limit, and takes one just under it', async () => {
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

describe('run', () => {
  it.each([
    ['a throw', () => JSON.parse('{'), 'tool_error'],
    ['a rejection with no error', () => Promise.reject(undefined), 'tool_error'],
    ['a returned toolError', () => toolError('no'), 'tool_error'],
    ['a toolError with a code', () => Promise.reject(toolError('gone', 'unavailable')), 'unavailable'],
  ])('records %s', async (_, handler, code) => {
    const record = await call(handler);
    expect(record.error.code).toBe(code);
    expect(record).not.toHaveProperty('output');
  });

  it('records a result as faithful JSON', async () => {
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

  it('refuses a result that JSON cannot carry, or that is too large', async () => {
    const loop = {};
    loop.self = [loop];
    expect((await call(() => ({ mean: [Number.NaN] }))).error.message).toContain('mean[0] is NaN');
    expect((await call(() => loop)).error.message).toContain('self[0] is a reference to itself');
    expect((await call(() => Array(1e6).fill('x'.repeat(1e6)))).error.message).toContain('64 MiB');
  });

  it('keeps the input in the record as it was sent', async () => {
    const record = await call((input) => input.tags.pop(), { input: { tags: ['a'] } });
    expect(record.input).toEqual({ tags: ['a'] });
  });

  it('signals and abandons a tool that is out of time', async () => {
    vi.useFakeTimers();
    let signal;
    const pending = call((_, context) => new Promise(() => (signal = context.signal)));
    await vi.advanceTimersByTimeAsync(120_000);
    expect([(await pending).error.code, signal.reason.code]).toEqual(['timeout', 'timeout']);
  });

  it('renews the time limit on progress, and stops it for the user', async () => {
    vi.useFakeTimers();
    const wait = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
    const handler = async (_, { progress, ask }) => {
      for (const step of ['a', 'b', 'c']) progress(await wait(100_000, step));
      return ask('Name?');
    };
    const pending = call(handler, { ask: () => wait(999_000, 'Ada') });
    await vi.advanceTimersByTimeAsync(2_000_000);
    expect((await pending).output).toBe('Ada');
  });

  it('does not start a call that was cancelled', async () => {
    const handler = vi.fn();
    expect((await call(handler, { signal: AbortSignal.abort() })).error.code).toBe('cancelled');
    expect(handler).not.toHaveBeenCalled();
  });

  it('runs calls side by side, but one that changes things alone and in order', async () => {
    const log = [];
    const work = async ({ id }) => {
      log.push(`+${id}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
      log.push(`-${id}`);
    };
    const registry = new ToolRegistry([
      factoryTool('r', work),
      factoryTool('w', work, { annotations: { mutates: true } }),
    ]);
    await callTools(
      [...'rrwwr'].map((name, id) => ({ name, input: { id } })),
      { registry },
    );
    expect(log.join(' ')).toBe('+0 +1 -0 -1 +2 -2 +3 -3 +4 -4');
  });
});

describe('a call that is stopped', () => {
  const stuck = (read) => (_input, context) => new Promise(() => context.keepOutput(read));

  it('has what the tool had put out in its error', async () => {
    const { error } = await call(
      stuck(() => '3 of 9 done'),
      { limits: { timeoutMs: 1 } },
    );
    expect(error).toEqual({ code: 'timeout', message: expect.stringMatching(/so far:\n3 of 9 done$/) });
    const broken = await call(
      stuck(() => JSON.parse('{')),
      { limits: { timeoutMs: 1 } },
    );
    expect(broken.error.code).toBe('timeout');
  });

  it('shares one listener on the signal with the calls beside it, and leaves none', async () => {
    const controller = new AbortController();
    const { signal } = controller;
    let started = 0;
    const calls = Array.from({ length: 20 }, () => call(() => new Promise(() => started++), { signal }));
    await vi.waitFor(() => expect(started).toBe(20));
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    controller.abort();
    expect((await Promise.all(calls)).map(({ error }) => error.code)).toEqual(Array(20).fill('cancelled'));
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });
});
