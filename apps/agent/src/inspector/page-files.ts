import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';

export interface PageFile {
  type: string;
  body: string;
}

const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css' };

/** The built page by address. It is read once, so no request ever names a file on disk. */
export function readPageFiles(folder: string, token: string): Map<string, PageFile> {
  const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
  const html = read('index.html').replace(/"(\/assets\/[^"]+)"/g, `"$1?token=${token}"`);
  const files = new Map([['/', { type: 'text/html', body: html }]]);
  for (const name of readdirSync(join(folder, 'assets')))
    files.set(`/assets/${name}`, {
      type: TYPES[extname(name)] ?? 'text/plain',
      body: read(`assets/${name}`),
    });
  return files;
}
