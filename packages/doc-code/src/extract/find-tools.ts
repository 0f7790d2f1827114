import type TS from 'typescript';
import { type Comment, commentOn, commentsBefore, MARKER, tagOf } from './comment.ts';
import { mayHoldTools } from './may-hold-tools.ts';
import { hasModifier, ts } from './typescript.ts';

/** A declaration, or an unnamed expression that is exported or stored, which can carry a spec. */
export type Holder = TS.FunctionDeclaration | TS.ClassDeclaration | TS.VariableDeclaration | TS.Expression;

export interface Candidate {
  holder: Holder;
  /** What the code calls it. An unnamed default export has none. */
  identifier: string | undefined;
  comment: Comment;
  isMarked: boolean;
}

/** The marked functions and the tool classes of a file, and any marked comment that has nothing to mark. */
export function findTools(
  checker: TS.TypeChecker,
  file: TS.SourceFile,
): { candidates: Candidate[]; strays: Comment[] } {
  const all: Candidate[] = [];
  const strays: Comment[] = [];

  function visit(node: TS.Node): void {
    if (
      ts.isStatement(node) ||
      ts.isObjectLiteralElement(node) ||
      ts.isClassElement(node) ||
      node === file.endOfFileToken
    ) {
      const comments = commentsBefore(node);
      const found = holderOf(node);
      const at = comments.findLastIndex((comment) => tagOf(comment, MARKER));
      if (found && (isCallable(found.holder) || isTool(checker, found.holder))) {
        const comment = at < 0 ? commentOn(node) : merge(comments.slice(at));
        all.push({ ...found, comment, isMarked: at >= 0 });
      } else if (at >= 0) {
        const owner =
          ts.isClassElement(node) &&
          node.name?.getText() === 'use' &&
          all.find(({ holder }) => holder === node.parent);
        if (owner) owner.isMarked = true;
        else strays.push(comments[at] as Comment);
      }
    }
    // Function bodies are most of a file, and seldom hold a tool.
    if (!ts.isBlock(node) || mayHoldTools(node.getFullText())) ts.forEachChild(node, visit);
  }

  function isCallable(holder: Holder): boolean {
    return (
      ts.isFunctionDeclaration(holder) || checker.getTypeAtLocation(holder).getCallSignatures().length > 0
    );
  }

  visit(file);
  const isToolClass = ({ holder }: Candidate) => ts.isClassLike(holder) && isTool(checker, holder);
  const homeless = strays.filter((stray) => {
    // A marked comment at the head of a file, above the imports or the types, means the tool that follows.
    const after = all.filter(
      ({ holder, isMarked }) => !isMarked && holder.pos > (stray.tags[0]?.position ?? 0),
    );
    const heir = after.find(isToolClass) ?? after.find(({ holder }) => isExported(holder));
    if (heir) Object.assign(heir, { comment: merge([stray, heir.comment]), isMarked: true });
    return !heir;
  });
  return { candidates: all.filter((each) => each.isMarked || isToolClass(each)), strays: homeless };
}

function holderOf(node: TS.Node): Pick<Candidate, 'holder' | 'identifier'> | undefined {
  if (hasModifier(node, ts.SyntaxKind.DeclareKeyword)) return undefined;
  if (ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node))
    return { holder: node, identifier: node.name?.text };
  if (ts.isVariableStatement(node)) {
    const [holder] = node.declarationList.declarations;
    return holder?.initializer && ts.isIdentifier(holder.name)
      ? { holder, identifier: holder.name.text }
      : undefined;
  }
  if (ts.isExportAssignment(node)) return { holder: node.expression, identifier: nameOf(node.expression) };
  if (ts.isPropertyAssignment(node) && 'text' in node.name)
    return { holder: node.initializer, identifier: node.name.text };
  const assignment =
    ts.isExpressionStatement(node) && ts.isBinaryExpression(node.expression) && node.expression;
  const target = assignment && /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(assignment.left.getText());
  return target ? { holder: assignment.right, identifier: target[1] ?? nameOf(assignment.right) } : undefined;
}

function nameOf(node: TS.Expression): string | undefined {
  return ts.isIdentifier(node) ? node.text : (node as { name?: TS.Identifier }).name?.text;
}

/** The type of a tool's `use`, if the holder is a tool or a tool class. */
export function useOf(checker: TS.TypeChecker, holder: Holder): TS.Symbol | undefined {
  const type = checker.getTypeAtLocation(holder);
  const instance = type.getConstructSignatures()[0]?.getReturnType() ?? type;
  return instance.getProperty('__docCodePrompt') && instance.getProperty('use');
}

function isTool(checker: TS.TypeChecker, holder: Holder): boolean {
  return useOf(checker, holder) !== undefined;
}

export function isExported(holder: Holder): boolean {
  if (ts.isVariableDeclaration(holder)) return hasModifier(holder.parent.parent, ts.SyntaxKind.ExportKeyword);
  return hasModifier(holder, ts.SyntaxKind.ExportKeyword) || ts.isExportAssignment(holder.parent);
}

export function merge(comments: readonly Comment[]): Comment {
  return {
    summary: comments.findLast(({ summary }) => summary)?.summary ?? '',
    tags: comments.flatMap(({ tags }) => tags),
  };
}
