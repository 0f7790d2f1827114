import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadToolFiles } from '@toolspan/doc-code/loader';
import { type ToolLike, ToolRegistry } from '@toolspan/tools-generics';
import { expect } from 'vitest';
import { type Folder, folderWith } from './folder.ts';

export const TOOLS = `import { DocCodeToolPrompt, factoryTool, Tool } from '@toolspan/tools-generics';
import type { Query } from './query.js';

/**
 * @doc-code-tool
 * @purpose Find parcels
 * @parameters depot: depot code
 */
export async function findParcels(query: Query) {
  if (query.depot === 'none') throw new Error('no such depot');
  return { year: query.since?.getUTCFullYear() };
}

export const PROMPT = new DocCodeToolPrompt().setPurpose('Adds');

/**
 * @doc-code-tool
 * @prompt PROMPT
 * @readOnly
 */
export class AddTool extends Tool {
  use = (a: number, b = 1) => a + b;
}

export const shout = factoryTool('shout', (text: string) => text.toUpperCase());
`;

/** A project with the core package installed, as a user of the plugin or the generator has. */
export function sampleProject(): Folder {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2022',
    lib: ['es2023', 'webworker'],
    types: [],
    skipLibCheck: true,
    sourceMap: true,
    rootDir: 'src',
    outDir: 'out',
  };
  const folder = folderWith({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'src/tools.ts': TOOLS,
    'src/query.ts': 'export interface Query { depot: string; since?: Date }',
  });
  install(folder, '@toolspan/tools-generics');
  return folder;
}

export function install(folder: Folder, name: string, from = `../node_modules/${name}`): void {
  const link = folder.path(`node_modules/${name}`);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(fileURLToPath(new URL(from, import.meta.url)), link, 'junction');
}

/** Checks that built tools are what the run-time loader makes of the same source, and that they run. */
export async function expectSameAsLoaded(folder: Folder, built: ToolLike[]): Promise<void> {
  const definitions = (registry: ToolRegistry) =>
    Object.fromEntries(
      registry
        .list()
        .map(({ name, description, inputSchema, outputSchema, annotations }) => [
          name,
          { description, inputSchema, outputSchema, annotations },
        ]),
    );
  const loaded = await loadToolFiles([folder.path('src/tools.ts')], { cacheDir: folder.path('.cache') });
  const registry = new ToolRegistry(built);
  expect(definitions(registry)).toEqual(definitions(new ToolRegistry(loaded)));
  expect(
    await registry.getTool('find_parcels')?.execute({ depot: 'LDS', since: '2020-06-01T00:00:00Z' }),
  ).toEqual({ year: 2020 });
  expect(await registry.getTool('add')?.execute({ a: 2 })).toBe(3);
}
