import { Environment, Interpreter } from '@huggingface/jinja';
import { type Filter, MORE_FILTERS, TEXT_METHODS } from './more-filters.ts';
import { operate } from './operators.ts';
import type { Survey, Syntax } from './syntax-tree.ts';
import {
  checkLength,
  ITEM_CHARS,
  itemsOf,
  sizeOf,
  tooLong,
  toText,
  toValue,
  type Value,
  weigh,
} from './values.ts';

export const MAX_STEPS = 1_000_000;
/** Reading or making this many characters counts as a step. */
const CHARS_PER_STEP = 100;
const MAKERS = new Set(['FilterExpression', 'CallExpression', 'BinaryExpression']);
/** The work of these does not grow with a value's size, nor that of the next with a list's. */
const CHEAP_FILTERS = new Set(['length', 'default', 'd']);
const ENDS = new Set(['first', 'last']);
const LIST_FILTERS = new Set(['list', 'sort', 'unique', 'map', 'selectattr', 'rejectattr']);
const CONSTANTS = { true: true, false: false, none: null, True: true, False: false, None: null, range };

/** Fills a template in. With `nullText`, none is printed as that, and a truth value as JSON writes it. */
export function interpret(
  program: Syntax,
  survey: Survey,
  variables: Readonly<Record<string, unknown>>,
  nullText: string | undefined,
): string {
  try {
    const environment = new Environment();
    for (const [name, value] of Object.entries(CONSTANTS)) environment.set(name, value);
    for (const name of survey.reads.keys())
      if (Object.hasOwn(variables, name)) environment.set(name, variables[name]);
    return new BoundedInterpreter(environment, survey, nullText).evaluate(program, environment).toString();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    if (/string length/.test(error.message)) throw tooLong();
    throw /call stack/.test(error.message) ? new Error('it, or a value in it, is nested too deeply') : error;
  }
}

/**
 * The library was written for chat templates. It has no limits and no way to add a filter, and it follows JavaScript
 * where Python differs. These overrides use its private methods, so its version is pinned.
 */
class BoundedInterpreter extends Interpreter {
  readonly #survey: Survey;
  readonly #nullText: string | undefined;
  #steps = 0;

  constructor(environment: unknown, survey: Survey, nullText: string | undefined) {
    super(environment);
    this.#survey = survey;
    this.#nullText = nullText;
  }

  evaluate(node: Syntax | undefined, scope: unknown): Value {
    if (node?.type === 'Known') return node.value as Value;
    const result: Value = super.evaluate(node, scope);
    if (!node) return result;
    const size = sizeOf(result.value);
    checkLength(Array.isArray(result.value) ? size * ITEM_CHARS : size);
    this.#spend(1 + (MAKERS.has(node.type) ? size / CHARS_PER_STEP : 0));

    if (this.#survey.iterables.has(node)) {
      this.#spend(size);
      return toList(result);
    }
    if (!this.#survey.printed.has(node) || typeof result.value === 'string') return result;
    const isWord = typeof result.value === 'boolean' || result.type === 'NullValue';
    this.#read(result);
    return toValue(
      isWord && this.#nullText !== undefined ? String(result.value ?? this.#nullText) : toText(result),
    );
  }

  renderBlock(statements: Syntax[], scope: unknown): string {
    this.#spend(statements.length / CHARS_PER_STEP);
    return super.renderBlock(statements, scope);
  }

  evaluateSliceExpression(whole: Value, node: Syntax, scope: unknown): Value {
    this.#spend(sizeOf(whole.value) / CHARS_PER_STEP);
    return super.evaluateSliceExpression(whole, node, scope);
  }

  evaluateBinaryExpression(node: Syntax, scope: unknown): Value {
    const operator = String((node.operator as Syntax).value);
    if (operator === 'and' || operator === 'or') return super.evaluateBinaryExpression(node, scope);
    const left = this.evaluate(node.left as Syntax, scope);
    const right = this.evaluate(node.right as Syntax, scope);
    this.#read(left);
    if (!(right.value instanceof Map && operator.endsWith('in'))) this.#read(right);
    return (
      operate(operator, left, right) ??
      super.evaluateBinaryExpression({ ...node, left: known(left), right: known(right) }, scope)
    );
  }

  evaluateCallExpression(node: Syntax, scope: unknown): Value {
    const callee = node.callee as Syntax;
    if (callee.type !== 'MemberExpression' || callee.computed)
      return super.evaluateCallExpression(node, scope);
    const owner = this.evaluate(callee.object as Syntax, scope);
    const name = String((callee.property as Syntax).value);
    const isText = typeof owner.value === 'string';
    if (isText) this.#read(owner);
    const method = isText && TEXT_METHODS.get(name);
    if (method) return this.#apply(name, method, owner, node, scope);
    return super.evaluateCallExpression({ ...node, callee: { ...callee, object: known(owner) } }, scope);
  }

  applyFilter(operand: Value, node: Syntax, scope: unknown): Value {
    const name = String(((node.callee ?? node) as Syntax).value);
    const isCheap = CHEAP_FILTERS.has(name) || (Array.isArray(operand.value) && ENDS.has(name));
    const chars = isCheap ? 0 : this.#read(operand);
    const filter = MORE_FILTERS.get(name);
    if (filter) return this.#apply(name, filter, operand, node, scope);
    if (name === 'indent' || name === 'tojson') {
      const [[first], named] = super.evaluateArguments(node.args ?? [], scope);
      const { value: width } = first ?? named.get('width') ?? named.get('indent') ?? toValue(0);
      // Lines are seldom shorter than an item, so this is generous.
      checkLength((chars / ITEM_CHARS) * (typeof width === 'number' ? width : sizeOf(width)));
    }
    // In Jinja an undefined value is an empty list or an empty text, as the filter needs.
    if (LIST_FILTERS.has(name)) return super.applyFilter(toList(operand), node, scope);
    return super.applyFilter(operand.type === 'UndefinedValue' ? toValue('') : operand, node, scope);
  }

  #apply(
    name: string,
    { defaults = {}, apply }: Filter,
    operand: Value,
    call: Syntax,
    scope: unknown,
  ): Value {
    const [listed, named]: [Value[], Map<string, Value>] = super.evaluateArguments(call.args ?? [], scope);
    const names = Object.keys(defaults);
    const unknown = [...named.keys()].find((key) => !names.includes(key));
    if (unknown || listed.length > names.length)
      throw new Error(`${name} has no argument ${unknown ?? names.length + 1}`);
    const args = names.map((key, place) => listed[place] ?? named.get(key) ?? toValue(defaults[key]));
    for (const argument of args) this.#read(argument);
    return apply(operand, ...args);
  }

  #read(value: Value): number {
    const chars = weigh(value);
    this.#spend(chars / CHARS_PER_STEP);
    return chars;
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw tooMuchWork();
  }
}

function toList(value: Value): Value {
  return Object.assign(toValue([]), { value: itemsOf(value) });
}

/** Hands the library a value that has been worked out already. */
function known(value: Value): Syntax {
  return { type: 'Known', value };
}

function range(first: number, second?: number, step = 1): number[] {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  if (![start, stop, step].every(Number.isInteger) || !step)
    throw new Error('range needs whole numbers. Convert a text with | int');
  const length = Math.max(0, Math.ceil((stop - start) / step));
  if (length > MAX_STEPS) throw tooMuchWork();
  return Array.from({ length }, (_, index) => start + index * step);
}

export function tooMuchWork(): Error {
  return new Error(`it takes more than the limit of ${MAX_STEPS} steps`);
}
