import { getEventListeners } from 'node:events';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { call } from '../../test/calls.ts';
import {
  callTool,
  callTools,
  createApprover,
  factoryTool,
  ToolRegistry,
  toolError,
  wrapMCPTool,
} from '../index.ts';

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

  it("cuts off an error's endless message", async () => {
    expect((await call(() => toolError('x'.repeat(2e6)))).error.message.length).toBe(1_000_001);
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

  it.each(['review', 'approve', 'prompt'])('is cancelled while its %s never answers', async (stuck) => {
    const controller = new AbortController();
    const { signal } = controller;
    const hang = vi.fn(() => new Promise(() => {}));
    const handler = vi.fn();
    const review = stuck === 'review' ? hang : () => ({ ask: 'always' });
    const approve = stuck === 'approve' ? hang : createApprover({ prompt: hang });
    const registry = new ToolRegistry([wrapMCPTool({ name: 'f', handler, review })]);
    const record = callTool({ name: 'f' }, { registry, approve, signal });
    await vi.waitFor(() => expect(hang).toHaveBeenCalled());
    controller.abort();
    expect((await record).error.code).toBe('cancelled');
    expect(handler).not.toHaveBeenCalled();
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });

  it('is not held up by the question of a call that was cancelled', async () => {
    const controller = new AbortController();
    const prompt = vi.fn(async () => ({ answer: 'once' })).mockReturnValueOnce(new Promise(() => {}));
    const approve = createApprover({ ask: ['f'], prompt });
    void call(() => 1, { approve, signal: controller.signal });
    await vi.waitFor(() => expect(prompt).toHaveBeenCalled());
    controller.abort();
    expect((await call(() => 2, { approve })).output).toBe(2);
  });

  it('gives a review the same dates as the function', async () => {
    const review = vi.fn(() => ({}));
    const inputSchema = { type: 'object', properties: { at: { type: 'string' } } };
    const tool = factoryTool('f', () => 1, { inputSchema, dates: [['properties', 'at']], review });
    await new ToolRegistry([tool]).getTool('f').execute({ at: '2027-01-04T10:00:00Z' });
    expect(review).toHaveBeenCalledWith({ at: new Date('2027-01-04T10:00:00Z') });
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
