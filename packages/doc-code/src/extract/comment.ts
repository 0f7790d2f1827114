import type TS from 'typescript';
import { isKeywordTag } from '../schema/keywords.ts';
import { ts } from './typescript.ts';

export interface Tag {
  name: string;
  text: string;
  /** Where it stands in its file. */
  position: number;
}

export interface Comment {
  summary: string;
  tags: Tag[];
}

export const MARKER = 'doc-code-tool';
export const NO_COMMENT: Comment = { summary: '', tags: [] };

const TAG_OR_CODE = /```[\s\S]*?```|`[^`\n]*`|(?<=^|\s)@([A-Za-z][\w-]*)(?::|(?=[\s{]|$))/g;

/** Tags that count in the middle of a line too. Any other `@word` there is prose. */
const INLINE_TAGS = new Set([
  ...[MARKER, 'name', 'purpose', 'capabilities', 'parameters', 'output', 'prompt', 'review', 'title'],
  ...['param', 'returns', 'mutates', 'readOnly', 'destructive', 'idempotent', 'openWorld', 'ignore'],
]);

/**
 * The block comments before a node, in order. They are read from the text, because the compiler's own
 * parser drops comments that stand apart, and reads `@parameters a: b` and `@default {…}` as types.
 */
export function commentsBefore(node: TS.Node): Comment[] {
  const { text } = node.getSourceFile();
  const afterDecorators = ts.canHaveDecorators(node) ? ts.getDecorators(node)?.at(-1)?.end : undefined;
  const isListed = ts.isParameter(node) || ts.isTypeElement(node) || ts.isObjectLiteralElement(node);
  const ranges = [
    // After `(` or `{` on the same line, the compiler counts a comment as trailing.
    ...((node.pos > 0 && ts.getTrailingCommentRanges(text, node.pos)) || []).filter(
      ({ end }) =>
        !isListed ||
        !/[;,]/.test(text[node.pos - 1] ?? '') ||
        !/^[ \t]*\r?\n/.test(text.slice(end, end + 80)),
    ),
    ...(ts.getLeadingCommentRanges(text, node.pos) ?? []),
    ...((afterDecorators && ts.getLeadingCommentRanges(text, afterDecorators)) || []),
  ];
  return ranges
    .filter(({ pos, end }) => text.startsWith('/**', pos) || text.slice(pos, end).includes(`@${MARKER}`))
    .map(({ pos, end }) => parseComment(text.slice(pos, end), pos));
}

/** The comment that documents a declaration. */
export function commentOn(node: TS.Node | undefined): Comment {
  if (!node || node.pos < 0) return NO_COMMENT;
  if (ts.isJSDocPropertyLikeTag(node)) {
    return parseComment((ts.getTextOfJSDocComment(node.comment) ?? '').replace(/^-\s+/, ''), node.pos);
  }
  const holder = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  return commentsBefore(holder).at(-1) ?? NO_COMMENT;
}

export function tagOf(comment: Comment, ...names: string[]): Tag | undefined {
  return comment.tags.find((tag) => names.includes(tag.name));
}

/** Several comments as one. The last summary wins. */
export function merge(comments: readonly Comment[]): Comment {
  return {
    summary: comments.findLast(({ summary }) => summary)?.summary ?? '',
    tags: comments.flatMap(({ tags }) => tags),
  };
}

function parseComment(source: string, offset: number): Comment {
  // The frame becomes spaces, so that positions stay true.
  const body = source.replace(/^\/[*/]+|\*+\/$|^[ \t]*\*(?=[\s@]|$)/gm, (frame) => ' '.repeat(frame.length));
  const starts = [...body.matchAll(TAG_OR_CODE)].filter(({ 1: name, index }) => {
    if (!name) return false;
    const startsLine = !body.slice(body.lastIndexOf('\n', index) + 1, index).trim();
    return startsLine || INLINE_TAGS.has(name) || isKeywordTag(name);
  });
  return {
    summary: tidy(body.slice(0, starts[0]?.index)),
    tags: starts.map((start, at) => ({
      name: start[1] as string,
      text: tidy(body.slice(start.index + start[0].length, starts[at + 1]?.index)),
      position: offset + start.index,
    })),
  };
}

function tidy(text: string): string {
  return text
    .replace(/\{@link(?:code|plain)?\s+([^\s|}]+)[\s|]*([^}]*)\}/g, (_, target, label) => label || target)
    .split('\n')
    .map((line) => line.trim())
    .join('\n')
    .trim();
}

/** Joins lines that were only wrapped. Paragraphs, lists and code keep their breaks. */
export function unwrap(text: string): string {
  return text.includes('```') ? text : text.replace(/(?<=[^\n])\n(?![\n*•-]|\d+[.)] |[\w.]+: )/g, ' ');
}
