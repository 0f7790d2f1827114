import { ModelError } from '@toolspan/provider';
import { scriptedModel } from '@toolspan/testing';
import { factoryTool, textOf, wrapMCPTool } from '@toolspan/tools-generics';
import { describe, expect, it } from 'vitest';
import { expectValid } from '../../test/expect-valid.ts';
import { createAgent } from '../index.ts';

const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const echo = wrapMCPTool({
  name: 'echo',
  description: 'Says it back.',
  inputSchema,
  handler: ({ text }) => text,
});
const use = (name, input = {}) => JSON.stringify({ useTools: [{ name, input }] });
const plan = (...moves) => JSON.stringify({ plan: moves });
const answer = (text) => JSON.stringify({ answer: text });
const said = (role, text) => ({ role, content: [{ type: 'text', text }] });
const allText = ({ system = '', messages }) =>
  [system, ...messages.map((message) => textOf(message))].join('\n');

async function run(script, { prompt = 'Say hi.', ...options } = {}) {
  const model = scriptedModel(script);
  const events = [];
  const agent = createAgent({
    model,
    tools: [echo],
    strategy: 'ptrr',
    onEvent: (event) => events.push(event),
    ...options,
  });
  const result = await agent.run(prompt);
  const of = (type, key) => events.filter((event) => event.type === type).map(key);
  return {
    ...result,
    agent,
    requests: model.requests,
    steps: of('ptrr_step', ({ step }) => step),
    passes: of('ptrr_pass', ({ step, pass }) => `${step}.${pass}`).join(' '),
    failsafes: of('failsafe', ({ kind }) => kind),
    shown: of('text_delta', ({ text }) => text).join(''),
  };
}

describe('PTRR', () => {
  it('forbids an empty move, and sends back a plan that has no other', async () => {
    const { requests, steps } = await run(['Easy.', plan('', ' '), answer('Hi.')]);
    expect(requests[1].outputSchema.anyOf[0].properties.plan.items.minLength).toBe(1);
    expect(allText(requests[2])).toContain('neither lists a move');
    expect(steps).toEqual(['plan']);
  });

  it('plans, tries, refines and retries, each in its passes', async () => {
    const result = await run([
      ...['Use echo twice.', 'Sound.', plan('echo hi', 'echo bye')],
      ...['First hi.', use('echo', { text: 'hi' })],
      ...['Now bye.', use('echo')],
      ...['The text was missing.', 'Right.', use('echo', { text: 'bye' })],
      ...['All done.', answer('Said both.')],
    ]);
    expect(result.steps).toEqual(['plan', 'try', 'refine', 'retry', 'refine']);
    expect(result.passes).toBe(
      'plan.reason plan.judge plan.structured_output try.reason try.structured_output refine.reason refine.structured_output ' +
        'retry.reason retry.judge retry.structured_output refine.reason refine.structured_output',
    );
    expect(result.usedTools.map((record) => record.output ?? record.error.code)).toEqual([
      'hi',
      'invalid_input',
      'bye',
    ]);
    expect(allText(result.requests[9])).toMatch(/2\. echo bye.*The text was missing\..*Right\./s);
    expect(result.shown).toBe('Said both.');
    expectValid(result.agent.history);
    expect(result.agent.history).toHaveLength(8);
  });

  it.each([
    [['No tool is needed.', answer('Hi.')], 'plan.reason plan.structured_output'],
    [[use('echo', { text: 'hi' }), answer('Hi.')], 'plan.reason refine.reason'],
    [
      [plan('echo'), use('echo', { text: 'hi' }), answer('Hi.')],
      'plan.reason try.structured_output refine.reason',
    ],
  ])('skips what a task does not need: %j', async (script, passes) => {
    expect(await run(script)).toMatchObject({ text: 'Hi.', passes });
  });

  it('does not act on a draft in its reasoning', async () => {
    const { usedTools, text } = await run([
      `I could send ${use('echo', { text: 'x' })}, but no.`,
      'Right.',
      answer('Hi.'),
    ]);
    expect([usedTools, text]).toEqual([[], 'Hi.']);
  });

  it('judges before it uses a tool that changes things', async () => {
    const tools = [echo, factoryTool('wipe', () => 0, { annotations: { mutates: true } })];
    const { passes } = await run([use('echo', { text: 'hi' }), 'Next, wipe.', 'No need.', answer('Hi.')], {
      tools,
    });
    expect(passes).toContain('refine.judge');
  });
});

describe('the failsafes', () => {
  it('show in full only the tools that a step names', async () => {
    const tools = [echo, ...Array.from({ length: 9 }, (_, at) => factoryTool(`job_${at}`, () => at))];
    const { requests, failsafes } = await run([plan('Call echo.'), answer('Hi.')], { tools });
    expect(requests[0].system).toContain('- job_8');
    expect(requests[0].system).not.toContain('Input schema');
    expect(requests[1].system.match(/^## .*/gm)).toEqual(['## echo']);
    expect(failsafes).toEqual(['pick_context']);
  });

  it('pick the earlier exchanges that bear on the task, and leave the history whole', async () => {
    const history = Array.from({ length: 40 }, (_, at) => [
      said('user', at === 3 ? 'My locker code is 4711.' : `Topic ${at}. ${'Filler. '.repeat(40)}`),
      said('assistant', 'Noted.'),
    ]).flat();
    const { requests, agent } = await run([answer('4711')], {
      history,
      contextWindow: 2000,
      prompt: 'Which locker code?',
    });
    expect(allText(requests[0])).toMatch(/4711.*Topic 39.*Which locker code/s);
    expect(allText(requests[0])).not.toContain('Topic 20');
    expect(agent.history).toHaveLength(82);
  });

  const long = `${'Nothing here. '.repeat(1200)}The code is 4711. ${'Nothing here. '.repeat(1200)}`;
  /** Notes the code in a piece, refuses more than 8,000 characters, and otherwise follows `steps`. */
  const reader = (steps) => (request) => {
    const text = allText(request);
    if (text.length > 8000) return new ModelError('context_overflow', 'Too long.');
    const code = /The code is \d+/.exec(text)?.[0];
    return request.system ? (steps.shift() ?? answer(code ?? 'None.')) : (code ?? '');
  };

  it.each([2000, undefined])(
    'split and sum a prompt that is too large for a window of %s',
    async (contextWindow) => {
      const { text, failsafes, agent } = await run(reader([]), {
        prompt: `${long} Which code?`,
        contextWindow,
      });
      expect([text, failsafes[0]]).toEqual(['The code is 4711', 'split_and_sum']);
      expect(textOf(agent.history[0])).toContain(long);
    },
  );

  it('sum a long result once', async () => {
    const steps = [use('read'), use('echo', { text: 'hi' })];
    const { text, failsafes } = await run(reader(steps), {
      tools: [echo, factoryTool('read', () => long)],
      contextWindow: 2000,
    });
    expect([text, failsafes]).toEqual(['The code is 4711', ['split_and_sum']]);
  });

  it('refuse an input of too many pieces before any request', async () => {
    const { error, requests } = await run([], { prompt: long.repeat(20), contextWindow: 2000 });
    expect([error.message, requests]).toEqual([expect.stringContaining('too large to split and sum'), []]);
  });

  const text = `${'la '.repeat(30)}and so on, to the very end`;
  const whole = use('echo', { text });
  const cut = (from, to) => ({ text: whole.slice(from, to), finishReason: 'length' });
  it.each([
    ['repeats the seam', [cut(0, 90), cut(66, 140), whole.slice(116)]],
    ['goes straight on', [cut(0, 140), whole.slice(140)]],
    ['starts over', [cut(0, 90), whole]],
  ])('stitch an output that was cut off, when the model %s', async (_, pieces) => {
    const { usedTools, failsafes } = await run([plan('echo'), ...pieces, answer('ok')]);
    expect([usedTools.map((record) => record.output), failsafes[0]]).toEqual([[text], 'stitch']);
  });

  it('run nothing of an output that never ends', async () => {
    const { usedTools, stopReason, requests } = await run((_, index) => (index ? cut(0, 90) : plan('echo')));
    expect([usedTools, stopReason, requests.length]).toEqual([[], 'unreadable_reply', 7]);
  });
});
