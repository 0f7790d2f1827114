import type { ModelReply } from '@toolspan/provider';
import { textOf } from '@toolspan/tools-generics';
import { userMessage } from '../history/mend-history.ts';
import { assistantMessage, requestStep, type StepRequest } from '../run/request-checked.ts';
import type { Run } from '../run/run.ts';
import { findJson } from '../selection/find-json.ts';

const MAX_STITCHES = 4;
/** The model is asked to repeat this much, which shows where the seam is, and keeps a space at it. */
const ANCHOR_CHARS = 24;
/** A shorter overlap may be chance. */
const MIN_OVERLAP = 12;
const MAX_OVERLAP = 400;

/** Sends a request, and asks for the rest of a reply that was cut off at the output limit. */
export async function requestStitched(run: Run, request: StepRequest): Promise<ModelReply> {
  let reply = await requestStep(run, request);
  let text = textOf(reply.message);
  for (
    let stitches = 0;
    reply.finishReason === 'length' && isOpen(text) && stitches < MAX_STITCHES;
    stitches++
  ) {
    run.emit({
      type: 'failsafe',
      kind: 'stitch',
      message: `Asking for the rest of a reply that was cut off after ${text.length} characters.`,
    });
    const anchor = text.slice(-ANCHOR_CHARS).replace(/^[\udc00-\udfff]/, '');
    const goOn = `Your reply was cut off. Write only the rest of it. Start by repeating its last characters, which were:\n${anchor}`;
    // With a schema, the model would have to start over.
    const messages = [...request.messages, assistantMessage(text), userMessage(goOn)];
    reply = await requestStep(run, { system: request.system, messages });
    const before = text;
    text = join(text, textOf(reply.message), anchor);
    reply = { ...reply, message: { role: 'assistant', content: [{ type: 'text', text }] } };
    // A model that only starts over, and gets no further, won't the next time either.
    if (!text.startsWith(before) || text === before) break;
  }
  return reply;
}

/** Whether there is something to go on from, and no whole JSON yet. */
function isOpen(text: string): boolean {
  return text.trim() !== '' && findJson(text).found.at(-1)?.value === undefined;
}

function join(text: string, more: string, anchor: string): string {
  const rest = more.replace(/^\s*```(?:json)?\n/, '');
  if (rest.startsWith(anchor)) return text + rest.slice(anchor.length);
  const startedOver = /^\s*\{\s*"(?:useTools|answer|plan)"/.test(rest);
  if (startedOver) return rest;
  for (let overlap = Math.min(rest.length, MAX_OVERLAP); overlap >= MIN_OVERLAP; overlap--) {
    if (text.endsWith(rest.slice(0, overlap))) return text + rest.slice(overlap);
  }
  return text + rest;
}
