import type TS from 'typescript';
import { hasModifier, ts } from '../extract/typescript.ts';

/** The name under which a declaration or an expression leaves its file, if it does. */
export function exportNameOf(node: TS.Node): string | undefined {
  const { parent } = node;
  if (ts.isExportAssignment(parent)) return 'default';
  const isCast =
    ts.isSatisfiesExpression(parent) || ts.isAsExpression(parent) || ts.isParenthesizedExpression(parent);
  if (isCast || ts.isVariableDeclaration(parent)) return exportNameOf(parent);
  const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  if (!ts.isSourceFile(statement.parent)) return undefined;
  if (hasModifier(statement, ts.SyntaxKind.DefaultKeyword)) return 'default';
  const own = (node as { name?: TS.Node }).name?.getText();
  if (hasModifier(statement, ts.SyntaxKind.ExportKeyword)) return own;
  for (const other of statement.parent.statements) {
    if (ts.isExportAssignment(other) && other.expression.getText() === own) return 'default';
    const clause = ts.isExportDeclaration(other) && !other.moduleSpecifier && other.exportClause;
    const listed =
      clause &&
      ts.isNamedExports(clause) &&
      clause.elements.find((each) => (each.propertyName ?? each.name).text === own);
    if (listed) return listed.name.text;
  }
  return undefined;
}

/** The module that an imported name comes from, and its name there. A namespace has no name. */
export function importOf(node: TS.Node): { specifier: string; name?: string | undefined } | undefined {
  const statement = ts.findAncestor(node, ts.isImportDeclaration);
  if (!statement || !ts.isStringLiteral(statement.moduleSpecifier)) return undefined;
  const named = ts.isImportSpecifier(node) ? (node.propertyName ?? node.name).text : undefined;
  return { specifier: statement.moduleSpecifier.text, name: ts.isImportClause(node) ? 'default' : named };
}
