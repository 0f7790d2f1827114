import type TS from 'typescript';
import type { Diagnostic } from '../diagnostic.ts';
import type { Tag } from './comment.ts';
import { lineOf } from './typescript.ts';

/** Collects what is wrong with one tool. */
export interface Report {
  readonly diagnostics: Diagnostic[];
  error(at: TS.Node | Tag | undefined, message: string): void;
  warn(at: TS.Node | Tag | undefined, message: string): void;
}

/** What stands in another file is reported at the tool's own line. `ownTags` are the tags of this file. */
export function createReport(
  file: TS.SourceFile,
  tool: { name: string; line: number },
  ownTags: readonly Tag[],
): Report {
  const diagnostics: Diagnostic[] = [];
  function lineAt(at: TS.Node | Tag | undefined): number {
    if (at && 'position' in at) return ownTags.includes(at) ? lineOf(file, at.position) : tool.line;
    return at?.getSourceFile() === file ? lineOf(at) : tool.line;
  }
  const add = (severity: Diagnostic['severity']) => (at: TS.Node | Tag | undefined, text: string) => {
    diagnostics.push({
      severity,
      file: file.fileName,
      line: lineAt(at),
      message: `${tool.name}: ${text}`,
      tool: tool.name,
    });
  };
  return { diagnostics, error: add('error'), warn: add('warning') };
}
