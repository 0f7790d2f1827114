import { scriptedModel } from '@toolspan/testing';
import { factoryTool, textOf, wrapMCPTool } from '@toolspan/tools-generics';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { createAgent } from '../index.ts';

const outputSchema = { type: 'object', properties: { total: { type: 'integer' } }, required: ['total'] };

async function run(script, options = {}) {
  const model = scriptedModel(script);
  let shown = '';
  const onEvent = (event) => {
    if (event.type === 'text_delta') shown += event.text;
  };
  const agent = createAgent({ model, outputSchema, onEvent, ...options });
  return { ...(await agent.run('Count.')), requests: model.requests, shown, agent };
}

describe('outputSchema', () => {
  it.each([
    '{"total": 3}',
    'So:\n```json\n{"total": "3"}\n```',
    '<think>{"total": 2}</think>{"total": 3} [1]',
  ])('makes checked JSON of %j', async (reply) => {
    const result = await run([reply]);
    expect(result).toMatchObject({ output: { total: 3 }, text: '{"total":3}', shown: '{"total":3}' });
    expect(result.requests[0].outputSchema).toBe(outputSchema);
  });

  it('leaves the model free to call tools, and sends a failing answer back with the reason', async () => {
    const script = [{ calls: [{ name: 'count' }] }, '{"sum": 3}', '{"total": 3}'];
    const { output, requests, shown, agent } = await run(script, { tools: [factoryTool('count', () => 3)] });
    expect([output, shown, agent.history.length]).toEqual([{ total: 3 }, '{"total":3}', 4]);
    expect(requests[0].system).toContain(JSON.stringify(outputSchema));
    expect(requests.map((request) => request.outputSchema)).toEqual([undefined, undefined, outputSchema]);
    expect(textOf(requests[2].messages.at(-1))).toMatch(/does not fit the schema: total/);
  });

  it('fails the run after three tries', async () => {
    const result = await run(() => 'Three.');
    expect([result.stopReason, result.requests.length, result.shown]).toEqual(['invalid_output', 3, '']);
    expect(result).not.toHaveProperty('output');
  });

  it.each([
    [z.object({ tags: z.array(z.string()).default([]) }), '{}', { tags: [] }],
    [z.enum(['spam', 'ham']), 'spam', 'spam'],
    [{ type: 'string' }, '12', '12'],
    [{ type: 'array' }, 'Here: [1, 2].', [1, 2]],
    [{ type: 'null' }, 'null', null],
  ])('takes any schema: case %#', async (outputSchema, reply, output) => {
    expect((await run([reply], { outputSchema })).output).toEqual(output);
  });

  it.each([{ selection: 'structured' }, { strategy: 'ptrr' }])('holds under %j', async (options) => {
    const script = ['{"answer": {"sum": 3}}', '{"answer": {"total": 3}}'];
    expect(await run(script, options)).toMatchObject({ output: { total: 3 }, shown: '{"total":3}' });
  });

  it('does not bind a nested run', async () => {
    const ask = wrapMCPTool({ name: 'ask', handler: (_, { agent }) => agent.run('Well?') });
    const { usedTools, output } = await run([{ calls: [{ name: 'ask' }] }, 'Three.', '{"total": 3}'], {
      tools: [ask],
    });
    expect([usedTools[0].output, output]).toEqual(['Three.', { total: 3 }]);
  });

  it.each([
    { outputSchema: [] },
    { outputSchema: { total: 'number' } },
    { outputSchema: { items: { type: 'text' } } },
    { outputSchema: { $ref: '#/$defs/Gone' } },
    { selection: 'auto' },
    { strategy: 'PTRR' },
    { toolBudget: -1 },
  ])('is checked before any request, like the other options: %j', (options) => {
    expect(() => createAgent({ model: scriptedModel([]), ...options })).toThrow(Object.keys(options)[0]);
  });
});
