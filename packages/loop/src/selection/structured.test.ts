import { ModelError } from '@toolspan/provider';
import { scriptedModel } from '@toolspan/testing';
import { factoryTool, textOf, wrapMCPTool } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { expectValid } from '../../test/expect-valid.ts';
import { createAgent } from '../index.ts';

const add = wrapMCPTool({
  name: 'add',
  description: 'Adds two numbers.',
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  handler: ({ a, b }) => a + b,
});
const echo = wrapMCPTool({ name: 'echo', handler: (input) => input });
const use = (name, input) => JSON.stringify({ useTools: [{ name, input, reason: 'Needed.' }] });
const answer = (text) => JSON.stringify({ answer: text });
const ADD = use('add', { a: 2, b: 3 });
const lastText = (request) => textOf(request.messages.at(-1));

async function run(script, options = {}) {
  const model = scriptedModel(script);
  const events = [];
  const onEvent = (event) => events.push(event);
  const agent = createAgent({ model, tools: [add, echo], selection: 'structured', onEvent, ...options });
  const result = await agent.run('2 + 3?');
  const shown = events.flatMap((event) => (event.type === 'text_delta' ? [event.text] : [])).join('');
  return { ...result, requests: model.requests, events, shown, agent };
}

describe('structured selection', () => {
  it('describes the tools in the prompt, runs useTools and returns usedTools', async () => {
    const { text, shown, usedTools, requests } = await run([ADD, answer('It is 5.')]);
    expect([text, shown, usedTools[0].output]).toEqual(['It is 5.', 'It is 5.', 5]);
    expect(requests[0].tools).toBeUndefined();
    expect(requests[0].system).toContain('## add\nPurpose: Adds two numbers.');
    expect(requests[1].system).toBe(requests[0].system);
    expect(textOf(requests[1].messages[1])).toBe(ADD);
    expect(JSON.parse(lastText(requests[1]))).toEqual({
      usedTools: [{ tool: 'add', input: { a: 2, b: 3 }, output: 5 }],
    });
  });

  it('asks for a schema that lets through good calls and answers alone', async () => {
    const { requests } = await run([answer('ok')]);
    const probe = wrapMCPTool({ name: 'probe', inputSchema: requests[0].outputSchema, handler: () => 1 });
    const replies = [ADD, answer('x'), use('add', { a: 1 }), use('sub', {}), '{}'];
    const calls = replies.map((reply) => ({ name: 'probe', input: JSON.parse(reply) }));
    const { usedTools } = await createAgent({ model: scriptedModel([{ calls }, 'ok']), tools: [probe] }).run(
      'go',
    );
    expect(usedTools.map((record) => !record.error)).toEqual([true, true, false, false, false]);
  });

  it('keeps a history that native selection can go on from, and the other way round', async () => {
    const { agent } = await run([ADD, answer('5')]);
    expectValid(agent.history);
    expect(agent.history[1].content).toMatchObject([{ type: 'call', name: 'add', input: { a: 2, b: 3 } }]);
    const native = createAgent({
      model: scriptedModel([{ calls: [{ name: 'nope' }] }, 'No.']),
      history: agent.history,
    });
    await native.run('More?');
    const { requests } = await run([answer('ok')], { history: native.history });
    expect(requests[0].messages.map((message) => message.role).join()).toBe(
      `${'user,assistant,'.repeat(4)}user`,
    );
    expect(JSON.parse(textOf(requests[0].messages[6])).usedTools[0].error.code).toBe('unknown_tool');
  });

  it("fills the slots where a system prompt places them, and leaves a result's text alone", async () => {
    const system = 'A {{auto:tools_results}} B {{ auto:tools_doc_code_tools }} C';
    const input = { text: "$& {{auto:tools_doc_code_tools}} $'" };
    const { requests } = await run([use('echo', input), answer('ok')], { system });
    const results = JSON.stringify({ usedTools: [{ tool: 'echo', input, output: input }] });
    expect(requests[0].system).toMatch(/^A {"usedTools":\[\]} B ## add.* C\n/s);
    expect(requests[1].system).toContain(`A ${results} B ## add`);
    expect(requests[1].system.match(/## add/g)).toHaveLength(1);
    expect((await run(['ok'], { system, selection: 'native' })).requests[0].system).not.toContain('auto:');
  });

  it('shows an image as an image', async () => {
    const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };
    const { requests } = await run([use('shot', {}), answer('ok')], {
      tools: [factoryTool('shot', () => image)],
    });
    expect(requests[1].messages.at(-1).content).toContainEqual(image);
  });

  it('searches for tools past the budget', async () => {
    const tools = [...Array.from({ length: 99 }, (_, at) => factoryTool(`job_${at}`, () => at)), echo];
    const { requests } = await run([use('search_tools', { query: 'echo' }), answer('ok')], {
      tools,
      toolBudget: 500,
    });
    expect(requests.map(({ system }) => system.includes('## echo'))).toEqual([false, true]);
  });

  it('takes over for good when the server refuses tools, and says so once', async () => {
    const script = [new ModelError('tools_unsupported', 'No tools.'), ADD, answer('5'), answer('Bye.')];
    const { problems, agent, requests, text } = await run(script, { selection: undefined });
    expect([text, problems.length]).toEqual(['5', 1]);
    expect(problems[0].message).toContain('structured selection');
    expect(await agent.run('Bye.')).toMatchObject({ text: 'Bye.', problems: [] });
    expect(requests.map((request) => Boolean(request.tools))).toEqual([true, false, false, false]);
  });

  it('takes plain text as the answer once tools have run, and not before', async () => {
    const { text, shown, requests } = await run(['Let me add them.', ADD, '<think>Easy.</think>It is 5.']);
    expect([text, shown, requests.length]).toEqual(['It is 5.', 'It is 5.', 3]);
  });

  it.each(['direct', 'ptrr'])(
    'takes the first text of a model that never replies in JSON: %s',
    async (strategy) => {
      const reasoning = strategy === 'ptrr' ? ['Easy.'] : [];
      const { text, shown, problems } = await run([...reasoning, 'Five.', 'Sorry.', 'Sorry.'], { strategy });
      expect([text, shown]).toEqual(['Five.', 'Five.']);
      expect(problems[0].message).toContain('used no tool');
    },
  );

  it('takes no text for the answer if a call was tried after it', async () => {
    expect((await run(['Let me add.', ADD.slice(0, -1), 'Sorry.'])).stopReason).toBe('unreadable_reply');
  });

  it('takes plain text at once if there are no tools', async () => {
    expect((await run(['Five.'], { tools: [] })).text).toBe('Five.');
  });

  it('is suggested when a request with tools is refused in unknown words', async () => {
    const refused = async (script, options) =>
      (await run([...script, new ModelError('bad_request', 'Nein.')], { selection: 'native', ...options }))
        .error.message;
    expect(await refused([])).toMatch(/^Nein\. .*--selection structured/);
    expect(await refused([], { tools: [] })).toBe('Nein.');
    expect(await refused([{ calls: [{ name: 'echo', input: {} }] }])).toBe('Nein.');
  });

  it.each(['useTools: add', '<tool_call>add</tool_call>', 'Now {"name": "add"}', '{', '<think>Hm.</think>'])(
    'does not take %s for an answer',
    async (reply) => {
      expect((await run([ADD, reply, answer('5')])).text).toBe('5');
    },
  );

  it('does without JSON-schema output on a server that refuses it', async () => {
    const { text, requests } = await run([
      new ModelError('bad_request', 'response_format?'),
      ADD,
      answer('5'),
    ]);
    expect(text).toBe('5');
    expect(requests.map((request) => Boolean(request.outputSchema))).toEqual([true, false, false]);
  });
});

describe('a structured reply', () => {
  it.each([
    ['in prose', `Sure {thing}, it's "easy": ${ADD} Done.`],
    ['in a fence', `\`\`\`json\n${ADD}\n\`\`\``],
    ['after a draft in thinking', `<think>Maybe ${use('echo', {})}? {"</think>${ADD}`],
    ['after thinking that has no opening tag', `Maybe ${answer('4')}</think>${ADD}`],
    ['in thinking alone', `<thinking>${ADD}</thinking>`],
    ['with the other names', '{"useTools": [{"tool": "add", "parameters": {"a": 2, "b": 3}}]}'],
    [
      'with input to repair',
      '{"useTools": {"name": "add", "input": "{\\"a\\": 2, \\"b\\": 3}"}, "answer": null}',
    ],
    ['after other JSON', `Given {"a": 2}, and not {"answer": TEXT}: ${ADD}`],
    ['before invented results', `${ADD}\n{"usedTools": []}\n${answer('6')}`],
    ['with a raw line break', ADD.replace('Needed.', 'Two\nlines.')],
  ])('is read %s', async (_, reply) => {
    const { usedTools, shown } = await run([reply, answer('5')]);
    expect([usedTools.map((record) => record.output), shown]).toEqual([[5], '5']);
  });

  it.each([
    ['It is 5.', 'no JSON object'],
    ['', 'no JSON object'],
    ["{'useTools': [{'name': 'echo', 'input': {\"answer\": 1}}]}", 'not valid'],
    [{ text: ADD.slice(0, -2), finishReason: 'length' }, 'cut off'],
    [{ text: `<think>${ADD}`, finishReason: 'length' }, 'cut off'],
    [`${ADD} or ${use('echo', {})}`, 'several'],
    ['{"useTools": []}', 'neither'],
    ['{"useTools": [{"name": "echo", "args": {"a": 1}}]}', 'useTools[0]'],
  ])('goes back with the reason: %j', async (reply, reason) => {
    const { usedTools, shown, requests, agent } = await run([reply, answer('5')]);
    expect([usedTools, shown, agent.history.length]).toEqual([[], '5', 2]);
    expect(lastText(requests[1])).toContain(reason);
  });

  it.each(['12345678901234567890', '1e999', '2.50'])('keeps each digit of the answer %s', async (number) => {
    expect((await run([`{"answer": ${number}}`])).text).toBe(number);
  });

  it('goes back if its answer is nested too deeply to be written', async () => {
    const { requests } = await run([`{"answer": ${'['.repeat(20_000)}${']'.repeat(20_000)}}`, answer('5')]);
    expect(lastText(requests[1])).toContain('nested too deeply');
  });

  it('fails the run after three that cannot be read, and counts their tokens', async () => {
    const { error, requests, usage, shown } = await run(() => ({
      text: 'useTools: add',
      usage: { outputTokens: 2 },
    }));
    expect(error).toMatchObject({
      code: 'unreadable_reply',
      message: expect.stringContaining('"useTools: add"'),
    });
    expect([requests.length, usage.outputTokens, shown]).toEqual([3, 6, '']);
  });

  const tricky = fc.constantFrom(
    '{',
    '}',
    '[',
    '"',
    '\\',
    '\n',
    '```',
    '<think>',
    '</think>',
    '{"answer":"x"}',
    '😀',
    'a',
  );
  const text = fc.string({ unit: tricky });
  const input = fc.record({ answer: text, nested: fc.record({ answer: text, useTools: fc.array(text) }) });
  const settings = { seed: 7, numRuns: 150 };

  it('gives exactly its input, whatever that holds and whatever is around it', async () => {
    const around = fc.constantFrom(
      ['', ''],
      ['Well: ', ' Bye.'],
      ['```json\n', '\n```'],
      ['<think>{"</think>', ''],
    );
    const property = fc.asyncProperty(input, around, text, async (value, [before, after], said) => {
      const result = await run([before + use('echo', value) + after, before + answer(said) + after]);
      expect([result.usedTools[0].input, result.text, result.shown]).toEqual([value, said, said]);
    });
    await fc.assert(property, settings);
  });

  it('is never acted on in part', async () => {
    const property = fc.asyncProperty(
      input,
      fc.nat(),
      fc.constantFrom('stop', 'length'),
      async (value, at, finishReason) => {
        const whole = use('echo', value);
        const result = await run([{ text: whole.slice(0, at % whole.length), finishReason }, answer('ok')]);
        expect([result.usedTools, result.shown]).toEqual([[], 'ok']);
      },
    );
    await fc.assert(property, settings);
  });

  it('is read or rejected, whatever it is', async () => {
    const property = fc.asyncProperty(fc.oneof(text, fc.json()), async (reply) => {
      expect((await run([reply, answer('ok')])).stopReason).toBe('stop');
    });
    await fc.assert(property, settings);
    expect((await run(['{"a":['.repeat(200_000), answer('ok')])).text).toBe('ok');
  });
});
