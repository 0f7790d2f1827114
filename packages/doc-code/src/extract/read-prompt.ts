import type { PromptSections, ToolAnnotations } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import { isKeywordTag, parseJson } from '../schema/keywords.ts';
import { type Comment, MARKER, type Tag, tagOf, unwrap } from './comment.ts';
import { isParamTag, withoutType } from './parameter-docs.ts';

const MARKS = new Map<string, ToolAnnotations>([
  ['mutates', { mutates: true }],
  ['readonly', { mutates: false }],
  ['destructive', { mutates: true, destructive: true }],
  ['idempotent', { idempotent: true }],
  ['openworld', { openWorld: true }],
]);
const SECTIONS = new Map(
  Object.entries({ summary: 'purpose', description: 'purpose', returns: 'output', return: 'output' }),
);
/** Tags for other readers: this package, the compiler, documentation tools. */
const NOT_FOR_MODELS = new Set([
  ...[
    MARKER,
    'name',
    'title',
    'review',
    'type',
    'typedef',
    'property',
    'prop',
    'template',
    'typeParam',
    'import',
  ],
  ...['satisfies', 'extends', 'augments', 'implements', 'this', 'overload', 'override', 'async', 'function'],
  ...[
    'public',
    'private',
    'internal',
    'export',
    'module',
    'file',
    'fileoverview',
    'author',
    'license',
    'todo',
  ],
]);

export function isIdentifierPath(text: string): boolean {
  return /^[\p{ID_Start}_$][\p{ID_Continue}$]*(\.[\p{ID_Continue}$]+)*$/u.test(text);
}

/** The prose of a comment, by section. Nothing if it has none. */
export function readSections(comment: Comment): PromptSections | undefined {
  const texts = new Map<string, string>();
  const add = (key: string, text: string) =>
    text && texts.set(key, [texts.get(key), text].filter(Boolean).join('\n'));
  add('purpose', unwrap(tagOf(comment, 'purpose')?.text ?? ''));
  if (comment.summary !== texts.get('purpose')) add('purpose', unwrap(comment.summary));
  for (const tag of comment.tags) {
    if (tag === tagOf(comment, 'purpose') || !isProse(tag)) continue;
    const text = tag.name.startsWith('return') ? withoutType(tag.text).replace(/^-\s+/, '') : tag.text;
    add(SECTIONS.get(tag.name) ?? tag.name, tag.name === 'example' ? text : unwrap(text));
  }
  if (!texts.size) return undefined;
  const { purpose, capabilities, parameters, output, ...other } = Object.fromEntries(texts);
  return { purpose, capabilities, parameters, output, other: Object.keys(other).length ? other : undefined };
}

function isProse(tag: Tag): boolean {
  if (tag.name === 'example') return !exampleOf(tag);
  if (tag.name === 'prompt') return !isIdentifierPath(firstLine(tag));
  if (tag.name === 'deprecated') return true;
  return !(
    NOT_FOR_MODELS.has(tag.name) ||
    MARKS.has(tag.name.toLowerCase()) ||
    isParamTag(tag) ||
    isKeywordTag(tag.name)
  );
}

export function readAnnotations({ tags }: Comment): ToolAnnotations | undefined {
  const marks = tags.map(({ name, text }) => {
    if (name === 'title') return { title: unwrap(text) };
    const mark = MARKS.get(name.toLowerCase());
    if (!mark || text !== 'false') return mark;
    const [key, value] = Object.entries(mark).at(-1) as [string, boolean];
    return { [key]: !value };
  });
  return marks.some(Boolean) ? Object.assign({}, ...marks) : undefined;
}

export function readExamples({ tags }: Comment): unknown[] | undefined {
  const examples = tags.filter((tag) => tag.name === 'example').map(exampleOf);
  return examples.some(Boolean) ? examples.filter(Boolean) : undefined;
}

function exampleOf({ text }: Tag): object | undefined {
  const value = parseJson(text.replace(/^```\w*|```$/g, ''));
  return isRecord(value) ? value : undefined;
}

export function firstLine(tag: Tag): string {
  return tag.text.split('\n', 1).join();
}
