import fc from 'fast-check';
import { callTool, ToolRegistry, wrapMCPTool } from '../src/index.ts';

/** Takes one call of a tool named `f` through the pipeline. */
export function call(handler, { input, inputSchema, ...options } = {}) {
  const registry = new ToolRegistry([wrapMCPTool({ name: 'f', inputSchema, handler })]);
  return callTool({ name: 'f', input }, { registry, ...options });
}

/** Calls a tool that returns its input. */
export const check = (inputSchema, input, options?) =>
  call((value) => value, { inputSchema, input, ...options });

export const object = (properties, required = []) => ({ type: 'object', properties, required });
export const [string, integer, number] = [{ type: 'string' }, { type: 'integer' }, { type: 'number' }];
export const list = (items) => ({ type: 'array', items });

/** Few keys and few values, so that a random value often comes near to passing a random schema. */
export const someKey = fc.constantFrom('a', 'b', '__proto__');

export function someValue(leaves: unknown[]) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...leaves),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(someKey, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
    ),
  })).value;
}
