import { type CallContext, type Json, type JsonSchema, toolError } from '@toolspan/tools-generics';
import type { PlannedGraph } from '../plan/plan.ts';

export type ToolInput = Record<string, Json>;

export function missingInputs({ inputs }: Pick<PlannedGraph, 'inputs'>, given: ToolInput): string[] {
  return Object.keys(inputs).filter((key) => !Object.hasOwn(given, key));
}

/** The schema of a node or a graph as a tool. */
export function inputSchemaOf(inputs: Record<string, string>, required: string[]): JsonSchema {
  const field = (question: string): JsonSchema => ({
    type: 'string',
    description: question.replace(/[\s:>]+$/, ''),
  });
  const named = Object.entries(inputs).filter(([key]) => key !== 'input');
  const only =
    named.length === 1 && !inputs.input ? ` It stands in for "${named[0]?.[0]}" if that is left out.` : '';
  return {
    type: 'object',
    properties: {
      ...Object.fromEntries(named.map(([key, question]) => [key, field(question)])),
      input_str: field(inputs.input ?? `The text to work on.${only}`),
    },
    required,
    additionalProperties: false,
  };
}

/** `ctx.input` also answers a graph's only open question. */
export function withLoneInput(graph: Pick<PlannedGraph, 'inputs'>, given: ToolInput): ToolInput {
  const [missing, ...others] = missingInputs(graph, given);
  const isUsable =
    missing && !others.length && given.input !== undefined && !Object.hasOwn(graph.inputs, 'input');
  return isUsable ? { ...given, [missing]: given.input as Json } : given;
}

/** The inputs of a graph that is called as a tool. The user is asked for those that the call lacks. */
export async function inputsOfCall(
  graph: PlannedGraph,
  { input_str, ...named }: ToolInput,
  context: CallContext,
): Promise<ToolInput> {
  const inputs = withLoneInput(graph, input_str === undefined ? named : { ...named, input: input_str });
  for (const key of missingInputs(graph, inputs)) {
    const answer = await context.ask(graph.inputs[key] || key);
    if (answer === undefined)
      throw toolError(`${graph.name} needs "${key === 'input' ? 'input_str' : key}".`, 'invalid_input');
    inputs[key] = answer;
  }
  return inputs;
}
