import { wireName } from '@toolspan/provider/internal';
import type { JsonSchema, ToolDefinition } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import { spacedJson } from '../reply/grammar.ts';
import { alternativesOf } from '../schema-forms.ts';
import type { CallFormat } from './call-format.ts';

const MAX_SENTENCE = 200;
const MAX_DEPTH = 3;

// The wording is from the model card: SmolLM2 was trained on it.
const BEFORE_TOOLS = `You are an expert in composing functions. You are given a question and a set of possible functions. 
Based on the question, you will need to make one or more function/tool calls to achieve the purpose. 

You have access to the following tools:
<tools>`;
const AFTER_TOOLS = `</tools>

The output MUST strictly adhere to the following format, and NO other text MUST be included.
The example format is as follows. Please make sure the parameter type is correct. If no function call is needed, please make the tool calls an empty list '[]'.
<tool_call>[
{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},
... (more tool calls as required)
]</tool_call>`;

/** SmolLM2's format: one list of calls. It has none for results, so they come as a passage to answer from. */
export const smollmFormat: CallFormat = {
  preamble: (system, tools) => [
    {
      role: 'system',
      content: [system ? `${system}\n\n` : '', BEFORE_TOOLS, spacedJson(tools.map(signature)), AFTER_TOOLS],
    },
  ],
  opening: '<tool_call',
  afterOpening: '>[',
  between: ', ',
  closing: ']</tool_call>',
  results: (results, question) => [
    ...results.map(({ name, text }) => `${name} returned:\n${text.trimEnd()}\n\n`),
    `Using this, answer in plain words: ${question}`,
  ],
  callsInVain: true,
};

/** A small model is lost in long descriptions, and slow to read them, so each is cut to its first sentence. */
function signature({ name, description, inputSchema }: ToolDefinition): JsonSchema {
  const { properties = {}, required } = outline(inputSchema, inputSchema, 0);
  return { name: wireName(name), description: firstSentence(description), parameters: properties, required };
}

function outline(schema: unknown, root: JsonSchema, depth: number): JsonSchema {
  const forms = alternativesOf(schema, root).filter(({ type }) => type !== 'null');
  const first = (key: string) => forms.find((form) => form[key] !== undefined)?.[key];
  const properties = forms.flatMap((form) =>
    isRecord(form.properties) ? Object.entries(form.properties) : [],
  );
  const inner = (child: unknown) => outline(child, root, depth + 1);
  const goesOn = depth < MAX_DEPTH;
  return {
    type: first('type'),
    description: firstSentence(first('description')),
    enum: forms.every((form) => form.enum) ? forms.flatMap((form) => form.enum) : undefined,
    items: goesOn && first('items') ? inner(first('items')) : undefined,
    properties:
      goesOn && properties.length > 0
        ? Object.fromEntries(properties.map(([name, child]) => [name, inner(child)]))
        : undefined,
    required: forms.length === 1 ? first('required') : undefined,
  };
}

function firstSentence(text: unknown): string | undefined {
  if (typeof text !== 'string') return undefined;
  const [sentence] = text.trim().split(/(?<!\be\.g\.|\bi\.e\.)(?<=[.!?])\s|\n\s*\n/);
  return sentence?.replace(/\s+/g, ' ').slice(0, MAX_SENTENCE) || undefined;
}
