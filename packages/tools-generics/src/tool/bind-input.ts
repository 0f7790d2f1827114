import { type Json, valueAt } from '../json/json.ts';
import type { JsonSchema } from '../schema/schema.ts';
import type { CallContext } from './call-context.ts';
import { reviveDates } from './revive-dates.ts';
import type { Parameter, ToolSpec } from './spec.ts';
import type { ToolFunction } from './tool.ts';

const declarations = new WeakMap<ToolFunction, Parameter[] | undefined>();

/** A checked input as its tool's types declare it. `schema` is the one that it passed. */
export function withDates(checked: unknown, spec: ToolSpec, schema: JsonSchema): unknown {
  return spec.dates && schema === spec.inputSchema
    ? reviveDates(checked as Json, schema, spec.dates)
    : checked;
}

/** Spreads a checked input back into the arguments that the function takes. `schema` is the one that it passed. */
export function bindInput(
  fn: ToolFunction,
  spec: ToolSpec,
  schema: JsonSchema,
  input: unknown,
  context: CallContext,
): unknown[] {
  const parameters = spec.parameters ?? inferParameters(fn, spec.inputSchema && schema, input);
  if (!parameters) return [input, context];
  const args: unknown[] = [];
  for (const parameter of parameters) {
    if (parameter.from !== 'field') {
      args.push({ input, context, nothing: undefined }[parameter.from]);
      continue;
    }
    const value = valueAt(input, [parameter.name]);
    if (parameter.rest) return args.concat(value ?? []);
    args.push(value);
  }
  return args;
}

/** The schema of a function that came with none: all that is known is the names of its parameters. */
export function untypedSchema(fn: ToolFunction): JsonSchema {
  const fields = (inferParameters(fn, undefined, {}) ?? []).filter((parameter) => parameter.from === 'field');
  const properties = fields.map(({ name, rest }) => [name, rest ? { type: 'array' } : {}]);
  return fields.length ? { type: 'object', properties: Object.fromEntries(properties) } : { type: 'object' };
}

/**
 * The parameters of a function whose types are unknown, or nothing if it takes the whole input. Several are filled
 * by name, if the schema knows the first. A lone one is filled only if the schema, or for want of one the input,
 * has exactly that field. A function that reads `query.query` wants the whole input, whatever the names.
 */
function inferParameters(
  fn: ToolFunction,
  schema: JsonSchema | undefined,
  input: unknown,
): Parameter[] | undefined {
  const source = String(fn);
  if (!declarations.has(fn)) declarations.set(fn, declaredParameters(source));
  const declared = declarations.get(fn);
  const [first, ...others] = declared?.filter((parameter) => parameter.from === 'field') ?? [];
  if (!first) return undefined;
  if (others.length && !schema) return declared;
  const { name } = first;
  const fields = Object.keys(Object(schema ? schema.properties : input));
  const isField = fields.includes(name) && (others.length > 0 || fields.length === 1);
  const readsField = source.includes(`${name}.${name}`) || source.includes(`${name}?.${name}`);
  return isField && !readsField ? declared : undefined;
}

const COMMENT_OR_STRING = /\/\*[\s\S]*?\*\/|\/\/.*|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;

/** Reads parameter names from a function's source. Gives nothing if one of them is destructured. */
function declaredParameters(source: string): Parameter[] | undefined {
  const code = source.replace(COMMENT_OR_STRING, '');
  const bare = /^(?:async\s+)?([\p{IDC}$]+)\s*=>/u.exec(code)?.[1];
  const parameters: Parameter[] = [];
  for (const declaration of (bare ?? topLevelOfParentheses(code)).split(',')) {
    if (!declaration.trim()) continue;
    const [, dots, name] = /^\s*(\.\.\.)?([\p{IDC}$]+)/u.exec(declaration) ?? [];
    if (!name) return undefined;
    const isContext = parameters.length > 0 && (name === 'context' || name === 'ctx');
    parameters.push(isContext ? { from: 'context' } : { from: 'field', name, rest: dots !== undefined });
  }
  return parameters;
}

/** The text inside the first parentheses, with each nested bracket reduced to its opening sign. */
function topLevelOfParentheses(code: string): string {
  let depth = 0;
  let text = '';
  for (const character of code.slice(code.indexOf('('))) {
    if (')]}'.includes(character) && --depth === 0) break;
    if (depth === 1) text += character;
    if ('([{'.includes(character)) depth++;
  }
  return text;
}
