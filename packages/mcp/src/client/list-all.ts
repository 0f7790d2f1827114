import { toolError } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import type { Connection, Errand } from './connection.ts';
import type { Result } from './link.ts';

const METHODS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
};
const MAX_PAGES = 1000;

export type ListName = 'tools' | 'prompts' | 'resources' | 'resourceTemplates';

export interface Page {
  items: Result[];
  nextCursor: string | undefined;
}

export async function listPage(
  connection: Connection,
  list: ListName,
  cursor?: string,
  errand?: Errand,
): Promise<Page> {
  const { [list]: items, nextCursor } = await connection.request(
    METHODS[list],
    cursor ? { cursor } : {},
    errand,
  );
  return {
    items: Array.isArray(items) ? items.filter(isRecord) : [],
    nextCursor:
      typeof nextCursor === 'string' && nextCursor && nextCursor !== cursor ? nextCursor : undefined,
  };
}

export async function listAll(connection: Connection, list: ListName, errand?: Errand): Promise<Result[]> {
  const pages: Page[] = [];
  do {
    if (pages.length === MAX_PAGES) throw toolError(`Its list of ${list} has more than ${MAX_PAGES} pages.`);
    pages.push(await listPage(connection, list, pages.at(-1)?.nextCursor, errand));
  } while (pages.at(-1)?.nextCursor);
  return pages.flatMap((page) => page.items);
}
