import { Environment, Interpreter, parse, tokenize } from '@huggingface/jinja';
import { messageOf } from '@toolspan/tools-generics/internal';
import { MORE_FILTERS } from './more-filters.ts';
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
    addFilters(interpreter);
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

/** The library has no way to register a filter, so its method for them is wrapped. */
function addFilters(interpreter: InstanceType<typeof Interpreter>): void {
  const applyOwn = interpreter.applyFilter.bind(interpreter);
  interpreter.applyFilter = (operand: Value, node: Syntax, scope: unknown): Value => {
    const name = String(((node.callee ?? node) as Syntax).value);
    const filter = MORE_FILTERS.get(name);
    if (!filter) return applyOwn(operand, node, scope);
    const options = { ...filter.defaults };
    for (const [place, given] of ((node.args ?? []) as Syntax[]).entries()) {
      const keyword = given.type === 'KeywordArgumentExpression' && String((given.key as Syntax).value);
      const key = keyword || Object.keys(options)[place] || String(place + 1);
      if (!Object.hasOwn(options, key)) throw new Error(`the filter ${name} has no argument ${key}`);
      options[key] = plainOf(interpreter.evaluate(keyword ? given.value : given, scope));
    }
    return new Environment().set('result', filter.apply(plainOf(operand), options));
  };
}

function plainOf({ value }: Value): unknown {
  if (value instanceof Map) throw new Error('this filter does not take an object');
  return Array.isArray(value) ? value.map(plainOf) : value;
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
