import { isRecord, setOwn } from '@toolspan/tools-generics/internal';
import type { Leniency } from './skill.ts';

export interface Document {
  frontMatter: Record<string, unknown>;
  /** Each top-level field as it was typed, for values that YAML would turn into something other than text. */
  typed: Map<string, Entry>;
  body: string;
  leniencies: Leniency[];
}

interface Entry {
  line: number;
  text: string;
}

/** Splits SKILL.md into front matter and instructions. Throws only if the front matter never ends. */
export async function readDocument(text: string): Promise<Document> {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => line.trim());
  if (lines[start]?.trim() !== '---') {
    const message =
      'There is no front matter. Start the file with name and description between two --- lines.';
    const leniencies: Leniency[] = [{ rule: 'no-front-matter', message, line: 1 }];
    return { frontMatter: {}, typed: new Map(), body: text.trim(), leniencies };
  }
  const end = lines.findIndex((line, index) => index > start && /^(---|\.\.\.)\s*$/.test(line));
  if (end < 0)
    throw new Error(`the front matter that starts on line ${start + 1} never ends. Close it with ---.`);

  const head = lines.slice(start + 1, end);
  const typed = entriesOf(head, start + 2);
  const body = lines.slice(end + 1).join('\n');
  return { ...(await parseFields(head.join('\n'), typed)), typed, body: body.trim() };
}

/** Where the whole is not YAML, each field is read by itself, so that one stray colon costs nothing. */
async function parseFields(
  head: string,
  entries: Map<string, Entry>,
): Promise<Pick<Document, 'frontMatter' | 'leniencies'>> {
  const { load, CORE_SCHEMA } = await import('js-yaml');
  const parse = (yaml: string): Record<string, unknown> | undefined => {
    try {
      const value = yaml.trim() ? load(yaml, { schema: CORE_SCHEMA }) : {};
      return isRecord(value) ? value : undefined;
    } catch {
      return undefined;
    }
  };

  const whole = parse(head);
  if (whole) return { frontMatter: whole, leniencies: [] };

  const frontMatter: Record<string, unknown> = {};
  const leniencies: Leniency[] = [];
  for (const [key, { line, text }] of entries) {
    const field = parse(`value: ${text}`);
    setOwn(frontMatter, key, field ? field.value : plainText(text));
    if (field) continue;
    const message = `"${key}" is not valid YAML, and was read as plain text. Put its value in quotes.`;
    leniencies.push({ rule: 'invalid-yaml', message, line });
  }
  if (!leniencies.length) {
    const message = 'The front matter is not valid YAML. Write each field once, as "key: value".';
    leniencies.push({ rule: 'invalid-yaml', message });
  }
  return { frontMatter, leniencies };
}

function entriesOf(lines: string[], firstLine: number): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  let entry: Entry | undefined;
  for (const [index, line] of lines.entries()) {
    const [, key, text = ''] = /^([\w-]+) *:(?!\/\/)(.*)$/s.exec(line) ?? [];
    if (key) {
      entry = { line: firstLine + index, text };
      entries.set(key, entry);
    } else if (entry && !line.startsWith('#')) {
      entry.text += `\n${line}`;
    }
  }
  return entries;
}

/** A value as one line, without a block mark or the quotes around it. */
export function plainText(typed: string): string {
  const text = typed.replace(/\s+/g, ' ').trim();
  return /^(["'])(.*)\1$/.exec(text)?.[2] ?? text.replace(/^[|>][+-]? /, '');
}
