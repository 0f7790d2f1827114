import type { JsonSchema } from '@toolspan/tools-generics';
import type TS from 'typescript';
import { ts } from '../extract/typescript.ts';

/** Each member is searched for in the source, and in a longer list the order says little. */
const MAX_ORDERED = 500;

/** The plainest schema that accepts what any of the given ones does. */
export function unionOf(schemas: JsonSchema[]): JsonSchema {
  const holdsOnly = (schema: JsonSchema, ...keys: string[]) => Object.keys(schema).join() === keys.join();
  if (schemas.some((schema) => holdsOnly(schema))) return {};
  const literals = schemas.filter((schema) => holdsOnly(schema, 'type', 'const'));
  const bare = schemas.filter((schema) => holdsOnly(schema, 'type'));
  const plain = new Set([...literals, ...bare]);
  const others = schemas.filter((schema) => !plain.has(schema));

  let values = [...new Set(literals.map((schema) => schema.const))];
  const types = new Set(bare.flatMap((schema) => schema.type));
  if (values.includes(true) && values.includes(false)) types.add('boolean');
  // `'a' | (string & {})` takes any string: its literals are only suggestions.
  const examples = values.filter((value) => typeof value !== 'boolean' && types.has(typeof value));
  values = values.filter((value) => !types.has(typeof value));
  if (values.length && types.delete('null')) values.push(null);

  const branches = [...new Map(others.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (values.length) {
    const type = typeKeyword(values.map((value) => (value === null ? 'null' : typeof value)));
    branches.push(values.length > 1 ? { type, enum: values } : { type, const: values[0] });
  }
  if (types.size) branches.push({ type: typeKeyword([...types]), ...(examples.length > 0 && { examples }) });
  return branches.length > 1 ? { anyOf: branches } : (branches[0] ?? { not: {} });
}

function typeKeyword(types: unknown[]): unknown {
  const distinct = [...new Set(types)].sort((a, b) => Number(a === 'null') - Number(b === 'null'));
  return distinct.length === 1 ? distinct[0] : distinct;
}

/** The checker sorts a union's members. `low, medium, high` tells a model more in the order that it was written. */
export function inWrittenOrder(members: readonly TS.Type[], declarations: readonly TS.Node[]): TS.Type[] {
  const texts = [
    ...declarations.map((node) => node.getText()),
    ...declarations.map((node) => node.getSourceFile().text),
  ];
  const strings = members.filter((member) => member.isStringLiteral());
  const placeIn = (text: string, { value }: TS.StringLiteralType) =>
    Math.max(text.indexOf(`'${value}'`), text.indexOf(`"${value}"`));
  const text =
    strings.length > 1 &&
    strings.length <= MAX_ORDERED &&
    texts.find((text) => strings.every((member) => placeIn(text, member) >= 0));
  const rank = (member: TS.Type): number => {
    if (member.flags & ts.TypeFlags.EnumLiteral) return member.symbol.valueDeclaration?.pos ?? 0;
    return text && member.isStringLiteral() ? placeIn(text, member) : 0;
  };
  return members
    .map((member) => ({ member, rank: rank(member) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ member }) => member);
}
