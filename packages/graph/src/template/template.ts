import { Environment, Interpreter, parse, tokenize } from '@huggingface/jinja';
import { messageOf } from '@toolspan/tools-generics/internal';
import { type Syntax, survey } from './syntax-tree.ts';

export interface Template {
  /** The variables that it reads, each with the fields that it reads by name. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
  /** Values are put in as text, and never read as templates. Throws past the limits on work and size. */
  render(variables: Readonly<Record<string, unknown>>): string;
}

interface Value {
  type: string;
  value: unknown;
}

const MAX_STEPS = 1_000_000;
const MAX_CHARS = 16 * 1024 * 1024;
/** Making this many characters or items counts as a step. */
const ITEMS_PER_STEP = 100;
const MAKERS = new Set(['FilterExpression', 'CallExpression', 'BinaryExpression']);
const CONSTANTS = { true: true, false: false, none: null, True: true, False: false, None: null };

/**
 * Reads a Jinja template, and throws if it is malformed. The library interprets it over copies of plain data,
 * so it has no way to reach JavaScript.
 */
export function compileTemplate(source: string): Template {
  const program = parseTemplate(source);
  const { reads, iterables, filtered } = survey(program);

  function render(variables: Readonly<Record<string, unknown>>): string {
    const environment = new Environment();
    for (const [name, value] of Object.entries({ ...CONSTANTS, range })) environment.set(name, value);
    for (const name of reads.keys())
      if (Object.hasOwn(variables, name)) environment.set(name, variables[name]);

    const interpreter = new Interpreter(environment);
    const evaluate: (node: Syntax | undefined, scope: unknown) => Value =
      interpreter.evaluate.bind(interpreter);
    let steps = 0;
    interpreter.evaluate = (node: Syntax | undefined, scope: unknown): Value => {
      const result = evaluate(node, scope);
      if (!node) return result;
      // In Jinja an undefined value is an empty text to a filter and an empty list to a loop.
      if (result.type === 'UndefinedValue' && (iterables.has(node) || filtered.has(node)))
        return evaluate(
          iterables.has(node) ? { type: 'ArrayLiteral', value: [] } : { type: 'StringLiteral', value: '' },
          scope,
        );

      const size = sizeOf(result.value);
      if (size > MAX_CHARS) throw new Error(`its text is longer than the limit of ${MAX_CHARS} characters`);
      steps += 1 + (iterables.has(node) ? size : MAKERS.has(node.type) ? size / ITEMS_PER_STEP : 0);
      if (steps > MAX_STEPS) throw tooMuchWork();
      return result;
    };
    return interpreter.run(program).value;
  }

  return { reads, render };
}

function parseTemplate(source: string): Syntax {
  try {
    return parse(tokenize(source));
  } catch (error) {
    // The parser reads past its last token when a tag is left open.
    const isOpen = error instanceof TypeError || /end of input/i.test(messageOf(error));
    throw new Error(isOpen ? 'a {{ … }} or a {% … %} block is not closed' : messageOf(error));
  }
}

function sizeOf(value: unknown): number {
  return value instanceof Map
    ? value.size
    : typeof value === 'string' || Array.isArray(value)
      ? value.length
      : 0;
}

function range(first: number, second?: number, step = 1): number[] {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  const length = Math.max(0, Math.ceil((stop - start) / step));
  if (!(length <= MAX_STEPS)) throw tooMuchWork();
  return Array.from({ length }, (_, index) => start + index * step);
}

function tooMuchWork(): Error {
  return new Error(`it takes more than the limit of ${MAX_STEPS} steps`);
}
