import type { Model } from '@toolspan/provider';
import { expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { type Agent, createAgent, type RunError } from './index.ts';

declare const model: Model;
const agent = createAgent({ model, outputSchema: z.object({ free: z.boolean() }) });

test('a result has an output or an error', async () => {
  const { output, error, stopReason } = await agent.run('Is it free?');
  if (!error) expectTypeOf(output).toEqualTypeOf<{ free: boolean }>();
  if (stopReason !== 'stop') expectTypeOf(error).toEqualTypeOf<RunError>();
});

test('the last event has the same result', async () => {
  type Result = Awaited<ReturnType<typeof agent.run>>;
  for await (const event of agent.stream('Is it free?'))
    if (event.type === 'run_end') expectTypeOf(event.result).toEqualTypeOf<Result>();
  agent.run('Is it free?', {
    onEvent: (event) => event.type === 'run_end' && expectTypeOf(event.result).toEqualTypeOf<Result>(),
  });
});

test('an output with no type is unknown', async () => {
  expectTypeOf((await createAgent({ model }).run()).output).toBeUnknown();
  expectTypeOf((await createAgent({ model, outputSchema: { type: 'object' } }).run()).output).toBeUnknown();
});

test('an agent with a schema is an agent', () => {
  expectTypeOf(agent).toExtend<Agent>();
});
