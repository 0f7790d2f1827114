import type TS from 'typescript';
import type { ExtractedTool } from '../extract/extract-tools.ts';
import { holderOf } from '../extract/find-tools.ts';
import { ts } from '../extract/typescript.ts';

/**
 * Finds the tools of a source file again, by name, in what another plugin made of it.
 * `@rollup/plugin-typescript`, for one, removes the types before any plugin can see them.
 */
export function relocate(tools: readonly ExtractedTool[], file: string, code: string): ExtractedTool[] {
  const found: NonNullable<ReturnType<typeof holderOf>>[] = [];
  const declared = new Set<string>();
  const nodes: TS.Node[] = [ts.createSourceFile(file, code, ts.ScriptTarget.Latest, true)];
  // Outermost first, since a compiled class may hold an inner one of the same name.
  for (const node of nodes) {
    const holder = holderOf(node);
    if (holder) found.push(holder);
    const { name } = node as { name?: TS.Node };
    if (name && ts.isIdentifier(name) && !ts.isPropertyAccessExpression(node)) declared.add(name.text);
    ts.forEachChild(node, (child) => void nodes.push(child));
  }
  return tools.map((tool) => {
    const at = found.findIndex(({ identifier }) => identifier === tool.identifier);
    const [match] = at < 0 ? [] : found.splice(at, 1);
    const references = [tool.prompt, tool.review].flatMap((each) =>
      typeof each === 'object' ? each.path.split('.', 1) : [],
    );
    const lost = match
      ? references.find((name) => !declared.has(name))
      : (tool.identifier ?? 'the default export');
    if (match && !lost) return { ...tool, holder: match.holder };
    throw new Error(
      `${file}:${tool.line}: ${tool.name}: an earlier plugin removed ${lost}. Put docCode() first. If it is an import that only a comment uses, set "verbatimModuleSyntax" in tsconfig.json.`,
    );
  });
}
