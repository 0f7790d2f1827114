import type TS from 'typescript';
import { ts } from '../extract/typescript.ts';

/** The text of `.describe('…')` on a field of a zod object, which is what `z.infer` declares the field by. */
export function zodDescriptionOf(declaration: TS.Node | undefined): string | undefined {
  if (!declaration || !ts.isPropertyAssignment(declaration)) return undefined;
  let link = declaration.initializer;
  while (ts.isCallExpression(link) && ts.isPropertyAccessExpression(link.expression)) {
    const [text] = link.arguments;
    if (link.expression.name.text === 'describe' && text && ts.isStringLiteralLike(text)) return text.text;
    link = link.expression.expression;
  }
  return undefined;
}
