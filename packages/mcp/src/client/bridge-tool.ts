import {
  type ContentPart,
  type Json,
  type Tool,
  type ToolAnnotations,
  toolError,
  toolResult,
  wrapMCPTool,
} from '@toolspan/tools-generics';
import { contentOf, isRecord } from '@toolspan/tools-generics/internal';
import type { Connection } from './connection.ts';
import type { Result } from './link.ts';

/** Makes a tool of one entry of a server's list. */
export function bridgeTool(listed: Result, connection: Connection): Tool {
  const name = String(listed.name);
  const inputSchema = isRecord(listed.inputSchema) ? listed.inputSchema : { type: 'object' };
  const annotations = annotationsOf(listed);
  // Without the output schema: a result that strays from it is still worth more than an error.
  const toolDefinition = { name, inputSchema };
  return wrapMCPTool({
    name,
    description: typeof listed.description === 'string' ? listed.description : (annotations?.title ?? ''),
    inputSchema,
    outputSchema: isRecord(listed.outputSchema) ? listed.outputSchema : undefined,
    annotations,
    handler: async (input, context) =>
      outputOf(
        await connection.request('tools/call', { name, arguments: input }, { context, toolDefinition }),
      ),
  });
}

function annotationsOf(listed: Result): ToolAnnotations | undefined {
  const hints = isRecord(listed.annotations) ? listed.annotations : {};
  const flag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined);
  const readOnly = flag(hints.readOnlyHint);
  const given = Object.entries({
    title: [listed.title, hints.title].find((title) => typeof title === 'string'),
    mutates: readOnly === undefined ? undefined : !readOnly,
    destructive: readOnly ? undefined : flag(hints.destructiveHint),
    idempotent: flag(hints.idempotentHint),
    openWorld: flag(hints.openWorldHint),
  }).filter(([, value]) => value !== undefined);
  return given.length ? Object.fromEntries(given) : undefined;
}

/** The structured content if there is any, else the text if all is text, else the content blocks. */
export function outputOf({
  content,
  structuredContent,
  isError,
  _meta,
  resultType: _,
  ...rest
}: Result): unknown {
  const blocks = blocksOf(content);
  const structured = structuredContent ?? undefined;
  if (isError && isError !== 'false') {
    const texts = partsOf(blocks).flatMap((part) => (part.type === 'text' ? [part.text] : []));
    return toolError(
      texts.join('\n') || JSON.stringify(structured) || 'The tool failed, and gave no reason.',
    );
  }
  const allText = blocks.every((block) => block.type === 'text' && typeof block.text === 'string');
  if (structured === undefined) {
    // A server written without an SDK may give its data as the result itself.
    if (!blocks.length && Object.keys(rest).length) return rest;
    if (allText) return blocks.map((block) => block.text).join('\n');
    // Beside a block of an unknown type, the model would get them all as JSON, images included.
    const parts = partsOf(blocks);
    return contentOf({ output: blocks as Json }).length < parts.length ? toolResult(blocks, parts) : blocks;
  }

  if (allText && wrapsText(structured, blocks)) return toolResult(structured, partsOf(blocks));
  const parts = allText ? [] : partsOf(blocks);
  if (!parts.some((part) => part.type === 'image')) return structured;
  const hasText = parts.some((part) => part.type === 'text');
  return toolResult(
    structured,
    hasText ? parts : [{ type: 'text', text: JSON.stringify(structured) }, ...parts],
  );
}

/** Many servers repeat their text as `{ "result": text }`. A model reads a file or a diff badly in JSON's escapes. */
function wrapsText(structured: unknown, blocks: Result[]): boolean {
  const [text, ...others] = isRecord(structured) ? Object.values(structured) : [];
  return !others.length && typeof text === 'string' && text === blocks[0]?.text && /["\\\n]/.test(text);
}

/** Content that is not a list of blocks is still what the server had to say. */
function blocksOf(content: unknown): Result[] {
  const given = [content].flat().filter((block) => block !== undefined && block !== null);
  return given.map((block) =>
    isRecord(block)
      ? block
      : { type: 'text', text: typeof block === 'string' ? block : JSON.stringify(block) },
  ) as Result[];
}

function partsOf(blocks: Result[]): ContentPart[] {
  return blocks.flatMap((block) =>
    contentOf({ output: (block.type === 'text' ? (block.text ?? block) : block) as Json }),
  );
}
