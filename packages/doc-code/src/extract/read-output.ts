import type { JsonSchema } from '@toolspan/tools-generics';
import type TS from 'typescript';
import { type Findings, SchemaWriter } from '../schema/schema-writer.ts';
import { unionOf } from '../schema/union.ts';
import { isAbsent, membersOf } from './typescript.ts';

/** The schema of what a call's record holds as `output`. Nothing if the return type says nothing about it. */
export function readOutput(
  checker: TS.TypeChecker,
  signatures: readonly TS.Signature[],
  findings: Findings,
): JsonSchema | undefined {
  const outputs = signatures
    .map((signature) => signature.getReturnType())
    .flatMap((returned) => membersOf(checker.getAwaitedType(returned) ?? returned))
    .filter((type) => !isCoreType(type, 'ToolError', 'code'))
    .flatMap((type) => {
      const output = isCoreType(type, 'ToolResult', 'content') && type.getProperty('output');
      return output ? membersOf(checker.getTypeOfSymbol(output)) : [type];
    });
  if (outputs.every(isAbsent) || outputs.some(isContentList)) return undefined;

  const writer = new SchemaWriter(checker, 'output', findings);
  const union = unionOf(outputs.map((type) => writer.write(type, { path: 'result' })));
  const root = writer.inline(union);
  const areObjects = Array.isArray(root.anyOf) && root.anyOf.every((branch) => branch.type === 'object');
  return Object.keys(root).length
    ? writer.finish(areObjects ? { type: 'object', ...root } : root).schema
    : undefined;
}

/** Known by name and shape, so that any copy of the core package counts, and a user's own `ToolResult` does not. */
function isCoreType(type: TS.Type, name: string, field: string): boolean {
  if (type.symbol?.name !== name || !type.getProperty(field)) return false;
  return (
    /tools-generics|toolspan/.test(type.symbol.declarations?.[0]?.getSourceFile().fileName ?? '') &&
    Boolean(type.getProperty(name === 'ToolError' ? 'stack' : 'output'))
  );
}

function isContentList(type: TS.Type): boolean {
  const item = type.getNumberIndexType();
  return (
    item !== undefined && membersOf(item).every((part) => /^(Text|Image)Part$/.test(part.symbol?.name ?? ''))
  );
}
