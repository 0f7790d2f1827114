import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { textOf } from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { readEntries, readHeader, type StoredEntry } from './conversation-file.ts';
import { openFile, type StoredConversation, type WriterOptions } from './stored-conversation.ts';

export interface ConversationSummary {
  id: string;
  file: string;
  cwd: string;
  /** When it began and when it last changed, as ISO 8601 texts. */
  created: string;
  updated: string;
  /** The start of its first prompt. */
  title: string;
}

const EXTENSION = '.jsonl';
const TITLE_CHARS = 80;

/** A folder of conversations: one append-only JSONL file each, which only the user can read. */
export class ConversationStore {
  readonly #folder: string;
  readonly #options: WriterOptions;

  constructor(folder: string, options: WriterOptions = {}) {
    this.#folder = folder;
    this.#options = options;
  }

  create({ cwd = process.cwd() }: { cwd?: string | undefined } = {}): StoredConversation {
    const day = new Date().toISOString().slice(0, 10).replaceAll('-', '');
    const id = `${day}-${Math.random().toString(36).slice(2, 10).padEnd(8, '0')}`;
    return openFile(join(this.#folder, id + EXTENSION), { id, cwd }, this.#options);
  }

  /** Opens a conversation to go on with it. Throws if there is none such, or another process has it open. */
  open(id: string): StoredConversation {
    return openFile(this.#fileOf(id), undefined, this.#options);
  }

  /** Everything that happened in a conversation, edited and summarized parts included. Needs no lock. */
  entries(id: string): Iterable<StoredEntry> {
    const file = this.#fileOf(id);
    readHeader(file);
    return readEntries(file);
  }

  /** The file of the conversation with this id or unique start of an id, or this path to a `.jsonl` file. */
  find(id: string): string | undefined {
    const files = this.#names().filter((name) => id && name.startsWith(id));
    const name = files.length === 1 ? files[0] : files.find((file) => file === id + EXTENSION);
    if (name) return join(this.#folder, name);
    return id.endsWith(EXTENSION) && existsSync(id) ? id : undefined;
  }

  /** The conversations, most recently changed first. Files are read only as far as the caller goes. */
  *list(): Generator<ConversationSummary> {
    const files = this.#names()
      .map((name) => join(this.#folder, name))
      .map((file) => ({ file, changed: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.changed - a.changed);
    for (const { file, changed } of files) {
      try {
        const { id, cwd, time } = readHeader(file);
        yield {
          id,
          file,
          cwd,
          created: time,
          updated: new Date(changed).toISOString(),
          title: titleOf(file),
        };
      } catch (error) {
        this.#options.onWarning?.(messageOf(error));
      }
    }
  }

  #names(): string[] {
    return existsSync(this.#folder)
      ? readdirSync(this.#folder).filter((name) => name.endsWith(EXTENSION))
      : [];
  }

  #fileOf(id: string): string {
    const file = this.find(id);
    if (!file) throw new Error(`No single conversation in ${this.#folder} has the id "${id}".`);
    return file;
  }
}

function titleOf(file: string): string {
  for (const entry of readEntries(file)) {
    if (entry.type !== 'message' || entry.message.role !== 'user') continue;
    return [
      ...textOf(entry.message)
        .trim()
        .slice(0, TITLE_CHARS * 2)
        .replace(/\s+/g, ' '),
    ]
      .slice(0, TITLE_CHARS)
      .join('');
  }
  return '';
}
