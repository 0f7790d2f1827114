import { wireName } from '@toolspan/provider/internal';
import type { JsonSchema, ToolDefinition } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import { alternativesOf } from '../schema-forms.ts';

const MAX_SENTENCE = 200;
const MAX_DEPTH = 3;

/**
 * A tool in one line: `find(depot: string (a three-letter code), limit?: integer): Find parcels.` It takes
 * a third of the tokens of its JSON Schema. Each description is cut to its first sentence.
 */
export function signatureOf({ name, description, inputSchema }: ToolDefinition): string {
  const inputs = alternativesOf(inputSchema, inputSchema).map((form) => fieldsOf(form, inputSchema, 0));
  const summary = firstSentence(description);
  // A list is what there is to choose from, as in the `skill` tool, so each of its items stays.
  const items = (description.match(/^- .*/gm) ?? []).map((item) => `\n  ${firstSentence(item)}`).join('');
  return `${wireName(name)}(${[...new Set(inputs)].join(' | ')})${summary && `: ${summary}`}${items}`;
}

function fieldsOf(form: JsonSchema, root: JsonSchema, depth: number): string {
  const required = Array.isArray(form.required) ? form.required : [];
  const fields = Object.entries(isRecord(form.properties) ? form.properties : {}).map(([name, schema]) => {
    const hint = firstSentence(alternativesOf(schema, root)[0]?.description);
    const mark = required.includes(name) ? '' : '?';
    return `${name}${mark}: ${typeOf(schema, root, depth + 1)}${hint && ` (${hint})`}`;
  });
  return fields.join(', ');
}

function typeOf(schema: unknown, root: JsonSchema, depth: number): string {
  const types = alternativesOf(schema, root).flatMap((form) => {
    if (Array.isArray(form.enum)) return form.enum.map((value) => JSON.stringify(value));
    if (depth < MAX_DEPTH && form.type === 'array') return `list of ${typeOf(form.items, root, depth + 1)}`;
    if (depth < MAX_DEPTH && form.type === 'object' && form.properties)
      return `{${fieldsOf(form, root, depth)}}`;
    return String(form.type ?? 'any');
  });
  return [...new Set(types)].join(' | ');
}

function firstSentence(text: unknown): string {
  if (typeof text !== 'string') return '';
  const [sentence = ''] = text.trim().split(/(?<!\be\.g\.|\bi\.e\.)(?<=[.!?])\s|\n\s*\n/);
  return sentence.replace(/\s+/g, ' ').slice(0, MAX_SENTENCE);
}
