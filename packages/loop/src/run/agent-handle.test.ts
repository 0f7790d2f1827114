import { scriptedModel } from '@toolspan/testing';
import { textOf, wrapMCPTool } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { expectValid } from '../../test/expect-valid.ts';
import { createAgent } from '../index.ts';

const editing = (edit) => wrapMCPTool({ name: 'edit', handler: (_, { agent }) => edit(agent) });
const callEdit = { calls: [{ name: 'edit' }] };
const texts = (messages) => messages.map((message) => `${message.role}:${textOf(message)}`);

async function requestAfter(edit) {
  const model = scriptedModel([callEdit, 'ok']);
  await createAgent({ model, tools: [editing(edit)], system: 'Old.' }).run('secret');
  expectValid(model.requests[1].messages);
  return model.requests[1];
}

describe('the agent handle', () => {
  it('rewrites the system prompt for the next request', async () => {
    expect((await requestAfter((agent) => (agent.system += ' New.'))).system).toBe('Old. New.');
  });

  it("puts an added message after the step's results", async () => {
    const { messages } = await requestAfter((agent) => agent.history.push({ role: 'user', content: 'note' }));
    expect(texts(messages)).toEqual(['user:secret', 'assistant:', 'tool:3', 'user:note']);
  });

  it('flushes all but the step itself', async () => {
    const { messages } = await requestAfter((agent) => agent.flushHistory());
    expect(JSON.stringify(messages)).not.toContain('secret');
    expect(messages.at(-1).role).toBe('tool');
  });

  it('leaves a valid request whatever a tool does to the history', async () => {
    const id = fc.constantFrom('call_0_0', 'call_1_0', 'call_1_1', 'other');
    const invented = fc.oneof(
      fc.record({ role: fc.constantFrom('user', 'assistant', 'system'), content: fc.string() }),
      id.map((callId) => ({ role: 'tool', callId, name: 'x', content: [] })),
      id.map((callId) => ({
        role: 'assistant',
        content: [{ type: 'call', id: callId, name: 'x', input: {} }],
      })),
      fc.constantFrom(null, 7, {}, { role: 'user', content: [] }),
    );
    const property = fc.asyncProperty(fc.array(fc.oneof(fc.nat(3), invented)), async (picks) => {
      let step = 0;
      const tool = editing((agent) => {
        if (++step === 2)
          agent.history = picks.map((pick) => (typeof pick === 'number' ? agent.history[pick] : pick));
        return `result ${step}`;
      });
      const model = scriptedModel([callEdit, { calls: [{ name: 'edit' }, { name: 'edit' }] }, 'ok']);
      await createAgent({ model, tools: [tool] }).run('go');
      const { messages } = model.requests[2];
      expectValid(messages);
      expect(messages.at(-1).role).not.toBe('assistant');
      expect(texts(messages)).toContain('tool:result 3');
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });

  it('runs duplicates side by side, each with the history and no tools', async () => {
    const model = scriptedModel(({ messages, tools }, index) => {
      if (index === 0) return callEdit;
      return { text: `${tools.length} ${texts(messages).join('|')}`, usage: { outputTokens: 1 } };
    });
    const tool = editing((agent) => Promise.all(['a', 'b'].map((prompt) => agent.duplicate().run(prompt))));
    const result = await createAgent({ model, tools: [tool] }).run('go');
    expect(result.usedTools[0].output).toEqual(['0 user:go|user:a', '0 user:go|user:b']);
    expect(result.usage.outputTokens).toBe(3);
  });

  it('lets a duplicate remember its own runs', async () => {
    const model = scriptedModel([callEdit, 'one', ({ messages }) => texts(messages).join('|'), 'ok']);
    const tool = editing(async (agent) => {
      const copy = agent.duplicate();
      copy.flushHistory();
      await copy.run('first');
      return copy.run('second');
    });
    const { usedTools } = await createAgent({ model, tools: [tool] }).run('go');
    expect(usedTools[0].output).toBe('user:first|assistant:one|user:second');
  });

  it("stops the call's clock during a nested run, whose events come wrapped", async () => {
    const slowly = () => new Promise((resolve) => setTimeout(resolve, 400, 'inner'));
    const model = scriptedModel([callEdit, slowly, 'outer']);
    const streamed = [];
    const onEvent = (event) => event.type === 'text_delta' && streamed.push(event.text);
    const tools = [editing((agent) => agent.run('think'))];
    const { usedTools } = await createAgent({ model, tools, limits: { timeoutMs: 200 }, onEvent }).run('go');
    expect(usedTools[0].output).toBe('inner');
    expect(streamed).toEqual(['outer']);
  });

  it('refuses runs nested without end', async () => {
    const model = scriptedModel(({ messages }) =>
      messages.at(-1).role === 'tool' ? textOf(messages.at(-1)) : callEdit,
    );
    const result = await createAgent({ model, tools: [editing((agent) => agent.run('again'))] }).run('go');
    expect(result.text).toContain('nested 8 deep');
  });

  it("applies a source's edits to each run, without piling them up", async () => {
    const prepare = (agent) => {
      agent.system += ' Rhyme.';
      agent.history.push({ role: 'user', content: 'seed' });
    };
    const model = scriptedModel(['one', 'two']);
    const agent = createAgent({ model, system: 'Help.', tools: [{ label: 'poet', tools: [], prepare }] });
    await agent.run('a');
    await agent.run('b');
    expect(model.requests.map((request) => request.system)).toEqual(['Help. Rhyme.', 'Help. Rhyme.']);
    expect(texts(model.requests[1].messages)).toEqual(['user:seed', 'user:a', 'assistant:one', 'user:b']);
  });
});
