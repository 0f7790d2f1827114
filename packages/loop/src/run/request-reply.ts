import { ModelError, type ModelReply, type ModelRequest } from '@toolspan/provider';
import type { AgentEvent } from '../events.ts';
import { addUsage, type Run, reportProblem } from './run.ts';

/** Sends one request and counts its tokens. `onDelta` gets the reply as it streams. */
export async function requestReply(
  run: Run,
  request: Omit<ModelRequest, 'signal'>,
  onDelta?: (event: AgentEvent) => void,
): Promise<ModelReply> {
  const { model } = run.agent.options;
  let reply: ModelReply | undefined;
  for await (const event of model.stream({
    ...request,
    system: request.system || undefined,
    signal: run.signal,
  })) {
    if (event.type === 'finish')
      reply = { message: event.message, finishReason: event.finishReason, usage: event.usage };
    else if (event.type === 'warning') reportProblem(run, { source: model.id, message: event.message });
    else if (event.type === 'retry') run.emit(event);
    else onDelta?.(event);
  }
  if (!reply) throw new ModelError('server', `${model.id} ended its stream without a reply.`);
  addUsage(run, reply.usage);
  return reply;
}
