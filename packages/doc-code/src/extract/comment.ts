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

const BLOCK_FRAME = /^\/\*+|(?<!\*)\*+\/$|(?<=[\r\n])[ \t]*\*(?=[\s@]|$)/g;
const LINE_FRAME = /^[ \t]*\/\/+/gm;
const AT_LINE_START = /(?<=^[ \t]*)/my;
const ONE_WORD_LEFT = /@\S+(?:[ \t]+[^\s@]+)?[ \t]*(?:$|(?<=\s)@)/my;
const NOTHING_LEFT = /@\S+(?:[ \t]+(?:true|false))?[ \t]*(?:$|(?<=\s)@)/my;

/** In the middle of a line, these are tags whatever follows. Others must look like one: `Puts @name in it` is prose. */
const INLINE_TAGS = new Set([
  ...[MARKER, 'purpose', 'capabilities', 'parameters', 'output', 'title', 'param', 'returns'],
  ...['default', 'defaultValue', 'example', 'pattern', 'deprecated', 'mutates', 'destructive', 'openWorld'],
]);

/**
 * The doc comments before a node, in order. They are read from the text, because the compiler's own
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
  return joinLineComments(ranges, text)
    .filter(({ pos, end }) => text.startsWith('/**', pos) || text.slice(pos, end).includes(`@${MARKER}`))
    .map(({ pos, end }) => parseComment(text.slice(pos, end), pos));
}

/** `//` comments on consecutive lines are one comment. */
function joinLineComments(ranges: readonly TS.CommentRange[], text: string): TS.TextRange[] {
  const joined: TS.TextRange[] = [];
  for (const { pos, end } of ranges) {
    const last = joined.at(-1);
    const follows =
      last && text.startsWith('//', last.pos) && /^\r?\n[ \t]*\/\/$/.test(text.slice(last.end, pos + 2));
    if (follows) last.end = end;
    else joined.push({ pos, end });
  }
  return joined;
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
  const frame = source.startsWith('//') ? LINE_FRAME : BLOCK_FRAME;
  const body = source.replace(frame, (found) => ' '.repeat(found.length));
  const matchesAt = (index: number, pattern: RegExp) =>
    Object.assign(pattern, { lastIndex: index }).test(body);
  const starts = [...body.matchAll(TAG_OR_CODE)].filter(({ 1: name, index }) => {
    if (!name) return false;
    if (INLINE_TAGS.has(name) || matchesAt(index, AT_LINE_START)) return true;
    if (/^(ignore|readOnly|idempotent)$/.test(name)) return matchesAt(index, NOTHING_LEFT);
    return (/^(name|prompt|review)$/.test(name) || isKeywordTag(name)) && matchesAt(index, ONE_WORD_LEFT);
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

/** Takes off the margin, and leaves what is indented beyond it, as code may be. */
function tidy(text: string): string {
  const [first = '', ...rest] = text
    .replace(/\{@link(?:code|plain)?\s([^{}]*)\}/g, (_, link: string) =>
      link.trim().replace(/^[^\s|]+[\s|]+/, ''),
    )
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
  const margin = rest.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return [first, ...rest.map((line) => line.slice(margin))].join('\n').trim();
}

/** Joins lines that were only wrapped. Paragraphs, lists and code keep their breaks. */
export function unwrap(text: string): string {
  if (text.includes('```')) return text;
  return text.replace(/\n[ \t]+/g, '\n').replace(/(?<=[^\n])\n(?![\n*•-]|\d+[.)] |[\w.]+: )/g, ' ');
}
