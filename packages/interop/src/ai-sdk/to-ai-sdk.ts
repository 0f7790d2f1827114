import { type ContentPart, type Json, toolError } from '@toolspan/tools-generics';
import { contentOf } from '@toolspan/tools-generics/internal';
import type { Tool, ToolSet } from 'ai';
import * as sdk from 'ai';
import { type HandedTool, type HandOverOptions, handOver, type Tools } from '../hand-over.ts';

type ModelOutput = Awaited<ReturnType<NonNullable<Tool['toModelOutput']>>>;

/** The `tools` of `generateText`, `streamText` or an agent of the AI SDK. A failed call is a tool error there. */
export function toAiSdk(tools: Tools, options: HandOverOptions = {}): ToolSet {
  return Object.fromEntries(handOver(tools, options).map((tool) => [tool.name, convert(tool)]));
}

function convert({ description, inputSchema, call }: HandedTool): ToolSet[string] {
  return sdk.dynamicTool({
    description,
    // With no `validate`, the input reaches the pipeline as it came, to be repaired and checked there.
    inputSchema: sdk.jsonSchema(inputSchema),
    strict: false,
    async execute(input, { toolCallId, abortSignal }) {
      const record = await call(input, { id: toolCallId, signal: abortSignal });
      if (record.error) throw toolError(record.error.message, record.error.code);
      // The SDK stores one value for a call and derives the model's view from it, so an image must be in that value.
      return record.content?.some(isImage) ? record.content : record.output;
    },
    toModelOutput: ({ output }) => modelOutput((output ?? null) as Json),
  });
}

function modelOutput(output: Json): ModelOutput {
  if (typeof output === 'string') return { type: 'text', value: output };
  const parts = contentOf({ output });
  if (!parts.some(isImage)) return { type: 'json', value: output };
  return { type: 'content', value: parts.map(sdkPart) };
}

function sdkPart(part: ContentPart): Extract<ModelOutput, { type: 'content' }>['value'][number] {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { data, mimeType: mediaType } = part;
  // Version 7, which brought `isStepCount`, warns of the only form that version 6 takes.
  return Object.hasOwn(sdk, 'isStepCount')
    ? { type: 'file', data: { type: 'data', data }, mediaType }
    : { type: 'image-data', data, mediaType };
}

function isImage(part: ContentPart): boolean {
  return part.type === 'image';
}
