import { checkLength, isEqual, toText, toValue, type Value } from './values.ts';

/** Python's result where the library's differs, or it has none. Nothing means that the library's is right. */
export function operate(operator: string, left: Value, right: Value): Value | undefined {
  const [a, b] = [left.value, right.value];
  if (operator === '~') return toValue(toText(left) + toText(right));
  if (operator === '==' || operator === '!=') return toValue(isEqual(left, right) === (operator === '=='));
  if ((operator === 'in' || operator === 'not in') && Array.isArray(b))
    return toValue(b.some((item) => isEqual(left, item)) === (operator === 'in'));
  if (typeof a === 'string' && typeof b === 'string') {
    const order = { '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[operator];
    return order === undefined ? undefined : toValue(order);
  }
  if (operator === '+' && (typeof a === 'string' || typeof b === 'string'))
    throw new Error('+ cannot join a text to something else. Use ~');
  if (operator === '*' && typeof a === 'string' && right.type === 'IntegerValue') {
    checkLength(a.length * Number(b));
    return toValue(a.repeat(Math.max(Number(b), 0)));
  }
  if (b === 0 && ['/', '//', '%'].includes(operator)) throw new Error('it divides by zero');
  if (operator === '%' && typeof a === 'number' && typeof b === 'number' && (a % b) * b < 0)
    return toValue((a % b) + b);
  return undefined;
}
