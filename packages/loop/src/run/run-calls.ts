import { type AssistantMessage, callTool, callTools, type ToolRegistry } from '@toolspan/tools-generics';
import type { CallFacts } from '../history/conversation.ts';
import { callsOf } from '../history/mend-history.ts';
import { StepHandle } from './agent-handle.ts';
import type { RepeatedFailures } from './repeated-failures.ts';
import { resultMessage } from './result-message.ts';
import type { Run } from './run.ts';

/** Makes the calls of a step. Each result is in the history the moment that it is known; the tools' edits follow. */
export async function runCalls(
  run: Run,
  registry: ToolRegistry,
  reply: AssistantMessage,
  failures: RepeatedFailures,
): Promise<void> {
  const { conversation, options } = run.agent;
  const { approve, ask, limits, repair, callTool: makeCall = callTool } = options;
  const agent = new StepHandle(run, reply);
  const scope = {
    registry,
    approve,
    ask,
    limits,
    repair,
    agent,
    signal: run.signal,
    onEvent: run.emit,
  };
  const requests = callsOf(reply).map(({ id, name, input, unreadable }) => ({ id, name, input, unreadable }));

  const records = await callTools(requests, scope, async (request) => {
    const record = await makeCall(request, scope);
    const message = await resultMessage(run.agent, request, record, failures.warningFor(record));
    const { durationMs, repairs, error, input } = record;
    const call: CallFacts = repairs.length ? { repairs, error, input } : { repairs, error };
    conversation.append({ type: 'message', message, durationMs, call });
    return record;
  });

  run.usedTools.push(...records);
  failures.endStep(records);
  agent.applyEdits();
}
