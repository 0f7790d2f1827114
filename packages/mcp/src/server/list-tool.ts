import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import type { JsonSchema, RegisteredTool } from '@toolspan/tools-generics';
import { isRecord, mapSubschemas, valueAt } from '@toolspan/tools-generics/internal';

/** A tool as hosts see it. MCP before 2026-07-28 takes only objects, so any other value travels inside one. */
export interface Listing {
  tool: ListedTool;
  /** The input arrives as `{ input }`. */
  wrapsInput: boolean;
  /** The output leaves as `{ result }`. */
  wrapsOutput: boolean;
}

const MAX_REFS_FOLLOWED = 16;
const listings = new WeakMap<RegisteredTool, Listing>();

export function listingOf(tool: RegisteredTool): Listing {
  let listing = listings.get(tool);
  if (!listing) {
    listing = makeListing(tool);
    listings.set(tool, listing);
  }
  return listing;
}

function makeListing({
  name,
  description,
  inputSchema,
  outputSchema,
  annotations = {},
}: RegisteredTool): Listing {
  const wrapsInput = !typesOf(inputSchema, inputSchema).some((type) => type === 'object' || type === 'any');
  const output =
    outputSchema && isWorthListing(outputSchema) ? loosened(outputSchema, outputSchema) : undefined;
  const wrapsOutput = output !== undefined && typesOf(output, output).some((type) => type !== 'object');
  const { title, mutates, destructive, idempotent, openWorld } = annotations;
  const hints = defined({
    title,
    readOnlyHint: destructive ? false : mutates === undefined ? undefined : !mutates,
    destructiveHint: destructive,
    idempotentHint: idempotent,
    openWorldHint: openWorld,
  });
  const tool = defined({
    name,
    title,
    description,
    inputSchema: wrapsInput ? wrapped(inputSchema, 'input') : asObject(inputSchema),
    outputSchema: output && (wrapsOutput ? wrapped(output, 'result') : asObject(output)),
    annotations: Object.keys(hints).length ? hints : undefined,
  });
  return { tool: tool as ListedTool, wrapsInput, wrapsOutput };
}

/** The JSON types that a schema lets through, with `any` where it does not say. */
function typesOf(schema: unknown, root: JsonSchema, depth = 0): unknown[] {
  if (!isRecord(schema) || depth > MAX_REFS_FOLLOWED) return ['any'];
  if (schema.type) return [schema.type].flat();
  if (typeof schema.$ref === 'string') return typesOf(targetOf(schema.$ref, root), root, depth + 1);
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(values)) return values.map((value) => (isRecord(value) ? 'object' : 'other'));
  const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  return Array.isArray(branches) ? branches.flatMap((branch) => typesOf(branch, root, depth + 4)) : ['any'];
}

function targetOf(ref: string, root: JsonSchema): unknown {
  if (ref !== '#' && !ref.startsWith('#/')) return undefined;
  const steps = ref.split('/').slice(1);
  return valueAt(
    root,
    steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')),
  );
}

/** Nothing is gained by a schema for any value or for none. Images would be sent twice, once as base64 text. */
function isWorthListing(schema: JsonSchema): boolean {
  const text = JSON.stringify(schema);
  const holdsMedia = text.includes('"mimeType"') && /"(?:const":|enum":\[)"(?:image|audio)"/.test(text);
  return !holdsMedia && typesOf(schema, schema).some((type) => type !== 'null' && type !== 'any');
}

/**
 * A 1.x client compiles each output schema as draft 7, and refuses the whole list if one fails.
 * It also enforces `format`, which a tool's types never promised. This drops what it would trip over.
 */
function loosened(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const {
    format: _format,
    $id: _id,
    $schema: _dialect,
    ...kept
  } = mapSubschemas(schema, (child) => loosened(child, root));
  if (kept.prefixItems) delete kept.items;
  if (typeof kept.$ref === 'string' && targetOf(kept.$ref, root) === undefined) delete kept.$ref;
  try {
    if (typeof kept.pattern === 'string') RegExp(kept.pattern, 'u');
  } catch {
    delete kept.pattern;
  }
  return kept;
}

/** A 1.x client also wants an object, not `true`, for each property. */
function asObject(schema: JsonSchema): JsonSchema {
  const { properties } = schema;
  if (!isRecord(properties)) return { ...schema, type: 'object' };
  const spelled = Object.entries(properties).map(([key, value]) => [
    key,
    isRecord(value) ? value : value ? {} : { not: {} },
  ]);
  return { ...schema, type: 'object', properties: Object.fromEntries(spelled) };
}

function wrapped({ $schema, ...schema }: JsonSchema, key: string): JsonSchema {
  const moved = (node: JsonSchema): JsonSchema => {
    const copy = mapSubschemas(node, moved);
    if (typeof copy.$ref === 'string') copy.$ref = copy.$ref.replace(/^#(?=\/|$)/, `#/properties/${key}`);
    return copy;
  };
  return defined({ $schema, type: 'object', properties: { [key]: moved(schema) }, required: [key] });
}

function defined(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
