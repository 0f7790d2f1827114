import { copyAsJson } from '../json/copy-as-json.ts';
import type { CallContext } from '../tool/call-context.ts';
import { isToolError, messageOf } from '../tool/tool-error.ts';
import { isToolResult } from '../tool/tool-result.ts';
import { type CallScope, limitOf } from './call-scope.ts';
import { failure, type Outcome } from './record.ts';
import { type CallSetting, RunningCall } from './running-call.ts';

/** Deeper results would overflow the stack of whoever writes them out. */
const MAX_RESULT_DEPTH = 512;
/** An error's message is no way round the limit on results. */
const MAX_MESSAGE_LENGTH = 1_000_000;

/** The run step. It ends when the tool does, or at once on a timeout or cancellation: the tool is then abandoned. */
export function runWithinLimits(
  run: (context: CallContext) => unknown,
  setting: Omit<CallSetting, 'onStop'>,
): Promise<Outcome> {
  return new Promise((resolve) => {
    const call = new RunningCall({ ...setting, onStop: (error) => resolve(failureOf(error)) });
    const finish = async (): Promise<void> => {
      try {
        resolve(outcomeOf(await run(call), setting.scope));
      } catch (error) {
        resolve(failureOf(error));
      } finally {
        call.end();
      }
    };
    // On a stack of its own, so that a host can stop a tool that never yields and leave the pipeline standing.
    void Promise.resolve().then(finish);
  });
}

/** The outcome for anything that a tool throws. */
export function failureOf(thrown: unknown): Outcome {
  const message = messageOf(thrown);
  const shown = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message;
  return failure(isToolError(thrown) ? thrown.code : 'tool_error', shown);
}

function outcomeOf(returned: unknown, scope: CallScope): Outcome {
  if (isToolError(returned)) return failureOf(returned);
  const bounds = { name: 'result', maxBytes: limitOf(scope, 'maxResultBytes'), maxDepth: MAX_RESULT_DEPTH };
  if (!isToolResult(returned)) return { output: copyAsJson(returned, bounds) };
  return copyAsJson(
    { output: returned.output ?? null, content: returned.content },
    bounds,
  ) as unknown as Outcome;
}
