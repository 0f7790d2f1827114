import type { ModelRequest } from '@toolspan/provider';
import type { Message } from '@toolspan/tools-generics';
import { expect, it } from 'vitest';
import { frameOf } from '../src/prompt/frame.ts';
import { hermesFormat } from '../src/prompt/hermes-format.ts';
import { renderRequest } from '../src/prompt/render-request.ts';
import { samplingFor } from '../src/reply/sampling.ts';
import { result, user } from './toy-model.ts';

const frame = await frameOf({ chatTemplate: '<|im_start|> enable_thinking', bos: '', eos: '' });
const paint = { type: 'call', id: '1', name: 'paint', input: { colour: 'rosé' } } as const;
const messages: Message[] = [
  user('Hi'),
  {
    role: 'assistant',
    content: [
      { type: 'reasoning', text: 'A greeting.' },
      { type: 'text', text: 'Hello.' },
    ],
  },
  user('Paint twice.'),
  {
    role: 'assistant',
    content: [{ type: 'reasoning', text: 'Two calls.' }, { type: 'text', text: 'Sure.' }, paint, paint],
  },
  result('one'),
  result('two'),
];

/** The text that the model reads. No public entry point shows it. */
function promptOf(request: ModelRequest): string {
  const { prompt } = renderRequest(request, { frame, format: hermesFormat });
  return prompt.map((piece) => (typeof piece === 'string' ? piece : piece.markup)).join('');
}

it("writes a conversation as Qwen3's template does, with the thoughts since the last question", () => {
  const tools = [{ name: 'paint', description: 'Paints.', inputSchema: { type: 'object' } }];
  expect(promptOf({ system: 'Be brief.', tools, messages, reasoning: 'low' })).toBe(`<|im_start|>system
Be brief.

# Tools

You may call one or more functions to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
{"type": "function", "function": {"name": "paint", "description": "Paints.", "parameters": {"type": "object"}}}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call><|im_end|>
<|im_start|>user
Hi<|im_end|>
<|im_start|>assistant
Hello.<|im_end|>
<|im_start|>user
Paint twice.<|im_end|>
<|im_start|>assistant
<think>
Two calls.
</think>

Sure.
<tool_call>
{"name": "paint", "arguments": {"colour": "rosé"}}
</tool_call>
<tool_call>
{"name": "paint", "arguments": {"colour": "rosé"}}
</tool_call><|im_end|>
<|im_start|>user
<tool_response>
one
</tool_response>
<tool_response>
two
</tool_response><|im_end|>
<|im_start|>assistant
`);
});

it('keeps the empty thought of each reply while thinking is off', () => {
  expect(promptOf({ messages }).match(/<think>.*?<\/think>\n\n/gs)).toEqual(
    Array(2).fill('<think>\n\n</think>\n\n'),
  );
});

it("samples as Qwen3's model card advises for each mode", () => {
  expect([samplingFor(frame, { messages, reasoning: 'low' }), samplingFor(frame, { messages })]).toEqual([
    { temperature: 0.6, topP: 0.95, topK: 20 },
    { temperature: 0.7, topP: 0.8, topK: 20 },
  ]);
});
