import type { JsonSchema } from '@toolspan/tools-generics';
import { OUTPUT_SCHEMA, STRUCTURED_OUTPUT, type Uses } from '../hosted/features.ts';
import { type LoweringTarget, lowerTool } from '../lowering/lower-tool.ts';
import { WriteOnce } from './write-once.ts';

interface OutputFormat {
  schema: JsonSchema;
  strict: boolean;
}

const formats = new WriteOnce<JsonSchema, OutputFormat | undefined>();

/** The schema of a reply as a provider takes it. Undefined if there is none, or none that the server would take. */
export function outputFormat(
  schema: JsonSchema | undefined,
  target: LoweringTarget,
  uses: Uses,
): OutputFormat | undefined {
  const format = schema && formats.get(schema, target, () => lower(schema, target));
  return format && uses(STRUCTURED_OUTPUT) && uses(OUTPUT_SCHEMA) ? format : undefined;
}

function lower(inputSchema: JsonSchema, target: LoweringTarget): OutputFormat | undefined {
  const tool = { name: 'reply', description: '', inputSchema };
  const strict = lowerTool(tool, target, { strict: true });
  // A reply is text, so nothing could take out the nulls or put back the names that a call's input would get.
  if (strict.ok && strict.strict && !strict.restores) return { schema: strict.schema, strict: true };
  const plain = target === 'anthropic' ? undefined : lowerTool(tool, target);
  return plain?.ok ? { schema: plain.schema, strict: false } : undefined;
}
