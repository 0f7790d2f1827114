import { ANSWER, argumentsOf, type Work } from './work.ts';

const TOOL = 'look_up_0';

/** The body of every answer in a run, written ahead so that the server has nothing to work out. */
export function repliesFor(work: Work): Buffer[] {
  const write = work.format === 'responses' ? responsesEvents : chatEvents;
  return Array.from({ length: work.steps + 1 }, (_, index) => {
    const input = index < work.steps ? argumentsOf(work, index + 1) : undefined;
    const events = write(`call_${index + 1}`, input).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    return Buffer.from(events.join('') + (work.format ? '' : 'data: [DONE]\n\n'));
  });
}

/** A few tokens an event, and more for a text of megabytes. */
function pieces(text: string): string[] {
  return text.match(text.length > 1000 ? /.{1,100}/g : /.{1,16}/g) ?? [];
}

function chatEvents(id: string, input: string | undefined): object[] {
  const head = { id: `chat_${id}`, object: 'chat.completion.chunk', created: 1, model: 'bench' };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const call = (fields: object) => chunk({ tool_calls: [{ index: 0, ...fields }] });
  const body = input
    ? [
        call({ id, type: 'function', function: { name: TOOL, arguments: '' } }),
        ...pieces(input).map((piece) => call({ function: { arguments: piece } })),
      ]
    : pieces(ANSWER).map((content) => chunk({ content }));
  return [
    chunk({ role: 'assistant' }),
    ...body,
    chunk({}, input ? 'tool_calls' : 'stop'),
    { ...head, choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } },
  ];
}

function responsesEvents(id: string, input: string | undefined): object[] {
  const empty = input
    ? { type: 'function_call', id, call_id: id, name: TOOL, arguments: '' }
    : { type: 'message', id, role: 'assistant', content: [] };
  const item = input
    ? { ...empty, arguments: input }
    : { ...empty, content: [{ type: 'output_text', text: ANSWER }] };
  const type = input ? 'response.function_call_arguments.delta' : 'response.output_text.delta';
  const usage = { input_tokens: 100, output_tokens: 20 };
  return [
    { type: 'response.output_item.added', output_index: 0, item: empty },
    ...pieces(input ?? ANSWER).map((delta) => ({ type, output_index: 0, item_id: id, delta })),
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { status: 'completed', output: [item], usage } },
  ];
}
