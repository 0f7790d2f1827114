import { AsyncLocalStorage } from 'node:async_hooks';
import { ModelError } from '@toolspan/provider';
import { scriptedModel } from '@toolspan/testing';
import { factoryTool, textOf, wrapMCPTool } from '@toolspan/tools-generics';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { createAgent } from './index.ts';

const add = wrapMCPTool({
  name: 'add',
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  handler: ({ a, b }) => a + b,
});
const call = (name, input = {}) => ({ calls: [{ name, input }] });
const roles = (messages) => messages.map((message) => message.role);

it.each([{ model: 'openai:gpt' }, { maxSteps: Number.NaN }, { contextWindow: 0 }])(
  'refuses the option %j',
  (option) => {
    expect(() => createAgent({ model: scriptedModel([]), ...option })).toThrow(
      `${Object.keys(option)} must be`,
    );
  },
);

describe('a run', () => {
  it('gives each result to the next request, and sums usage', async () => {
    const model = scriptedModel([
      { ...call('add', { a: 2, b: 3 }), usage: { inputTokens: 10, outputTokens: 2 } },
      { text: 'It is 5.', usage: { inputTokens: 20, outputTokens: 3, cachedInputTokens: 8 } },
    ]);
    const result = await createAgent({ model, tools: [add], system: 'Be brief.' }).run('2 + 3?');
    expect(result).toMatchObject({
      text: 'It is 5.',
      stopReason: 'stop',
      usedTools: [{ tool: 'add', input: { a: 2, b: 3 }, output: 5 }],
      usage: { inputTokens: 30, outputTokens: 5, cachedInputTokens: 8 },
    });
    expect(model.requests[1].system).toBe('Be brief.');
    expect(textOf(model.requests[1].messages[2])).toBe('5');
    expect(model.requests[1].tools).toBe(model.requests[0].tools);
  });

  it('streams its events in order', async () => {
    const agent = createAgent({ model: scriptedModel([call('add', { a: 1, b: 1 }), 'Two.']), tools: [add] });
    const types = [];
    for await (const event of agent.stream('1 + 1?')) types.push(event.type);
    expect(types.join(' ')).toBe(
      'run_start step_start reply call_start call_end step_start text_delta reply run_end',
    );
  });

  it('goes on after a failed call, and tells the model why', async () => {
    const model = scriptedModel([
      { calls: [{ name: 'ad' }, { name: 'add', unreadable: 'cut_off' }] },
      'Sorry.',
    ]);
    const result = await createAgent({ model, tools: [add] }).run('go');
    expect(result.stopReason).toBe('stop');
    const [unknown, cutOff] = model.requests[1].messages.slice(2);
    expect(unknown.isError).toBe(true);
    expect(textOf(unknown)).toContain('Did you mean add?');
    expect(textOf(cutOff)).toContain('cut off');
  });

  it('keeps results in the order of their calls, whichever ends first', async () => {
    let release;
    const slow = factoryTool('slow', () => new Promise((resolve) => (release = resolve)));
    const fast = factoryTool('fast', () => void setTimeout(() => release('late'), 5));
    const model = scriptedModel([{ calls: [{ name: 'slow' }, { name: 'fast' }] }, 'ok']);
    await createAgent({ model, tools: [slow, fast] }).run('go');
    expect(model.requests[1].messages.slice(2).map((message) => message.name)).toEqual(['slow', 'fast']);
  });

  it('stops at its step limit, and can go on from there', async () => {
    const model = scriptedModel((_, index) => (index < 3 ? call('add', { a: index, b: 1 }) : 'Done.'));
    const agent = createAgent({ model, tools: [add], maxSteps: 2 });
    expect((await agent.run('count')).error).toEqual({
      code: 'max_steps',
      message: 'The run reached its limit of 2 steps.',
    });
    expect((await agent.run()).text).toBe('Done.');
  });

  it('gives a cancelled result to a call that is interrupted', async () => {
    const controller = new AbortController();
    const hang = factoryTool('hang', () => new Promise(() => controller.abort()));
    const agent = createAgent({ model: scriptedModel([call('hang')]), tools: [hang] });
    const result = await agent.run('go', { signal: controller.signal });
    expect(result.stopReason).toBe('cancelled');
    expect(result.usedTools[0].error.code).toBe('cancelled');
    expect(roles(agent.history)).toEqual(['user', 'assistant', 'tool']);
  });

  it('is cancelled when its stream is left early', async () => {
    let signal;
    const hang = wrapMCPTool({
      name: 'hang',
      handler: (_, context) =>
        new Promise(() => {
          signal = context.signal;
          context.progress('started');
        }),
    });
    for await (const event of createAgent({ model: scriptedModel([call('hang')]), tools: [hang] }).stream(
      'go',
    )) {
      if (event.type === 'call_progress') break;
    }
    expect(signal.aborted).toBe(true);
  });

  it('is cancelled when its stream is left while a read waits', async () => {
    const handler = vi.fn(() => new Promise(() => {}));
    const tools = [wrapMCPTool({ name: 'hang', handler })];
    const stream = createAgent({ model: scriptedModel([call('hang')]), tools }).stream('go');
    const events = stream[Symbol.asyncIterator]();
    while ((await events.next()).value.type !== 'call_start');
    const waiting = events.next();
    await vi.waitFor(() => expect(handler).toHaveBeenCalled());
    await events.return();
    expect((await waiting).value.record.error.code).toBe('cancelled');
  });

  it('gives its tools the async context of whoever started it, not of whoever reads it', async () => {
    const user = new AsyncLocalStorage();
    const tools = [wrapMCPTool({ name: 'who', handler: () => user.getStore() })];
    const agent = createAgent({ model: scriptedModel([call('who'), 'Done.']), tools });
    const stream = user.run('ann', () => agent.stream('go'));
    const outputs = [];
    await user.run('bob', async () => {
      for await (const event of stream) if (event.type === 'call_end') outputs.push(event.record.output);
    });
    expect(outputs).toEqual(['ann']);
  });

  it('turns a model failure into a result', async () => {
    const result = await createAgent({ model: scriptedModel([new ModelError('auth', 'Bad key.')]) }).run(
      'hi',
    );
    expect(result).toMatchObject({ stopReason: 'error', error: { code: 'auth', message: 'Bad key.' } });
  });

  it.each(['length', 'refusal'])('reports a reply that ends with %s', async (finishReason) => {
    const result = await createAgent({ model: scriptedModel([{ text: 'Well', finishReason }]) }).run('hi');
    expect(result).toMatchObject({ text: 'Well', stopReason: finishReason, error: { code: finishReason } });
  });

  it('asks again after a paused reply', async () => {
    const model = scriptedModel([{ text: 'Looking', finishReason: 'pause' }, 'Found.']);
    expect((await createAgent({ model }).run('hi')).text).toBe('Found.');
  });

  it('shows the head and tail of a long result, and where the whole is', async () => {
    const whole = `start${'😀'.repeat(60_000)}end`;
    const saved = [];
    const model = scriptedModel([call('big'), 'ok']);
    const saveResult = (text) => `/results/${saved.push(text)}.txt`;
    const result = await createAgent({ model, tools: [factoryTool('big', () => whole)], saveResult }).run(
      'go',
    );
    const seen = textOf(model.requests[1].messages[2]);
    expect(seen.length).toBeLessThanOrEqual(50_000);
    expect(seen).toMatch(/^start.*end\n\[The result has 120008 characters.*\/results\/1\.txt/s);
    expect(seen.isWellFormed()).toBe(true);
    expect([saved[0], result.usedTools[0].output]).toEqual([whole, whole]);
  });

  it('shows an image as an image', async () => {
    const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };
    const model = scriptedModel([call('shot'), 'ok']);
    await createAgent({ model, tools: [factoryTool('shot', () => image)] }).run('go');
    expect(model.requests[1].messages[2].content).toEqual([image]);
  });

  it('warns a model that repeats a failing call, then stops it', async () => {
    const model = scriptedModel(() => call('add', { a: 'x' }));
    const result = await createAgent({ model, tools: [add] }).run('go');
    expect(result.stopReason).toBe('repeated_failure');
    const warned = model.requests.map(({ messages }) => textOf(messages.at(-1)).includes('repeated'));
    expect(warned).toEqual([false, false, false, true, true]);
  });

  it('lets a call fail many times while other work goes on between', async () => {
    const model = scriptedModel((_, index) =>
      index === 20 ? 'Done.' : call('add', index % 2 ? { a: 1, b: 1 } : { a: 'x' }),
    );
    expect((await createAgent({ model, tools: [add] }).run('go')).stopReason).toBe('stop');
  });

  it("offers a source's new tools at the next step, and tells its problem once", async () => {
    const source = {
      label: 'folder',
      tools: [factoryTool('grow', () => void (source.tools = [add]))],
      problems: [{ source: 'folder', message: 'broken.ts:1: oops' }],
    };
    const model = scriptedModel([call('grow'), 'ok']);
    const result = await createAgent({ model, tools: [source] }).run('go');
    expect(model.requests.map(({ tools }) => tools[0].name)).toEqual(['grow', 'add']);
    expect(result.problems).toEqual(source.problems);
  });

  it('does not mix with a run beside it', async () => {
    const model = scriptedModel(({ messages }) => messages.map((message) => textOf(message)).join());
    const agent = createAgent({ model });
    const results = await Promise.all([agent.run('a'), agent.run('b')]);
    expect(results.map((result) => result.text)).toEqual(['a', 'b']);
  });
});
