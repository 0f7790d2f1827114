import type { JsonSchema } from '@toolspan/tools-generics';
import type TS from 'typescript';
import { ts } from '../extract/typescript.ts';
import { isBuiltIn } from './unfit-type.ts';

/** The schema of a string, number, boolean or null type. Nothing for any other type. */
export function scalarSchema(checker: TS.TypeChecker, type: TS.Type): JsonSchema | undefined {
  const { flags } = type;
  if (type.isStringLiteral() || type.isNumberLiteral()) return { type: typeof type.value, const: type.value };
  if (flags & ts.TypeFlags.BooleanLiteral) {
    return { type: 'boolean', const: checker.typeToString(type) === 'true' };
  }
  if (flags & ts.TypeFlags.TemplateLiteral) {
    return { type: 'string', pattern: patternOf(type as TS.TemplateLiteralType) };
  }
  if (flags & ts.TypeFlags.StringLike) return { type: 'string' };
  if (flags & ts.TypeFlags.NumberLike) return { type: 'number' };
  if (flags & ts.TypeFlags.Boolean) return { type: 'boolean' };
  if (flags & ts.TypeFlags.Null) return { type: 'null' };
  if (isBuiltIn(type, 'String', 'Number', 'Boolean')) return { type: type.symbol.name.toLowerCase() };
  // A brand, as in `string & { __brand: 'Id' }`, exists only for the compiler.
  if (type.isIntersection()) return type.types.map((part) => scalarSchema(checker, part)).find(Boolean);
  return undefined;
}

function patternOf({ texts, types }: TS.TemplateLiteralType): string {
  const holes = types.map(({ flags }) => {
    if (flags & ts.TypeFlags.Number) return '[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?';
    return flags & ts.TypeFlags.BigInt ? '-?\\d+' : '[\\s\\S]*';
  });
  const parts = texts.map((text, at) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + (holes[at] ?? ''));
  return `^${parts.join('')}$`;
}

/** The value of an expression that is plain data, such as a parameter's default. */
export function constantOf(checker: TS.TypeChecker, node: TS.Expression): unknown {
  if (node.kind === ts.SyntaxKind.NullKeyword) return null;
  if (ts.isArrayLiteralExpression(node)) {
    const items = node.elements.map((item) => constantOf(checker, item));
    return items.includes(undefined) ? undefined : items;
  }
  if (ts.isObjectLiteralExpression(node)) {
    const entries = node.properties.map((field) =>
      ts.isPropertyAssignment(field) && 'text' in field.name
        ? [field.name.text, constantOf(checker, field.initializer)]
        : [],
    );
    return entries.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(entries);
  }
  return scalarSchema(checker, checker.getTypeAtLocation(node))?.const;
}
