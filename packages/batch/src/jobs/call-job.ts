import {
  type AgentHandle,
  type CallScope,
  callTool,
  type Json,
  type JsonObject,
  type ToolDefinition,
} from '@toolspan/tools-generics';
import { isRecord, nearNames } from '@toolspan/tools-generics/internal';
import { BatchError } from '../batch-error.ts';
import type { Job, JobShape } from './job.ts';

export interface CallJobOptions extends Omit<CallScope, 'agent' | 'signal'> {
  /** Makes each call's `context.agent`. */
  agent?: (() => AgentHandle | undefined) | undefined;
  /** Makes one call, in place of `callTool`: to trace it, for example. */
  callTool?: typeof callTool | undefined;
}

/** A call for each row. Columns that match no parameter are ignored. */
export function callJob(
  name: string,
  { agent, callTool: makeCall = callTool, ...scope }: CallJobOptions,
): Job<JsonObject> {
  return {
    ...callShape(name, scope.registry.list()),
    perform: (input, { signal }) => makeCall({ name, input }, { ...scope, agent: agent?.(), signal }),
  };
}

export function callShape(
  name: string,
  tools: readonly (ToolDefinition & { qualifiedName: string })[],
): JobShape<JsonObject> {
  const tool = tools.find((candidate) => candidate.name === name || candidate.qualifiedName === name);
  if (!tool) {
    const [near] = nearNames(
      name,
      tools.map((candidate) => candidate.name),
    );
    throw new BatchError(
      `There is no tool named "${name}". ${near ? `Did you mean ${near}?` : 'A batch has only the tools, and the built-ins, that it is given.'}`,
    );
  }
  const { properties, required: listed } = tool.inputSchema;
  const required = Array.isArray(listed) ? (listed as string[]) : [];
  const fields: Record<string, unknown> = isRecord(properties) ? properties : {};

  /** The pipeline's repair reads numbers and JSON. This covers what is special to spreadsheets. */
  function fromCell(key: string, cell: string, delimiter: string): [string, Json][] {
    if (cell === '' && !required.includes(key)) return [];
    const types = typesOf(fields[key]);
    if (types.includes('string')) return [[key, cell]];
    if (cell === '' && types.includes('null')) return [[key, null]];
    if (types.includes('number') || types.includes('integer')) return [[key, numeral(key, cell, delimiter)]];
    const isTruth = types.includes('boolean') && /^(true|false)$/i.test(cell);
    return [[key, isTruth ? cell.toLowerCase() === 'true' : cell]];
  }

  return {
    required,
    optional: isRecord(properties) ? Object.keys(properties).filter((key) => !required.includes(key)) : 'all',
    identity: ['call', name],
    concurrency: tool.annotations?.mutates || tool.annotations?.destructive ? 1 : undefined,
    taskOf: (values, { format, delimiter }) =>
      format === 'csv'
        ? Object.fromEntries(
            Object.entries(values).flatMap(([key, cell]) => fromCell(key, cell as string, delimiter)),
          )
        : values,
    failure: (code, message) => ({
      tool: name,
      input: null,
      error: { code: code === 'error' ? 'unavailable' : code, message },
      durationMs: 0,
      repairs: [],
    }),
  };
}

/** Reads a decimal comma where it can mean nothing else. Semicolons come from places where 1.200 may be 1200. */
function numeral(key: string, cell: string, delimiter: string): string {
  const [, whole, mark, rest] = /^(-?[1-9]\d{0,2})([.,])(\d{3})$/.exec(cell) ?? [];
  if (mark === ',' || (mark && delimiter === ';'))
    throw new Error(`"${key}" is ${cell}, which can be read in two ways. Write ${whole}${rest} or ${cell}0`);
  return cell.replace(/^(-?\d+),(\d+)$/, '$1.$2');
}

function typesOf(schema: unknown): unknown[] {
  return isRecord(schema) ? [schema.type, [schema.anyOf, schema.oneOf].flat().flatMap(typesOf)].flat() : [];
}
