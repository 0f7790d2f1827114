import type { LoadOptions } from '@toolspan/loaders';
import type { ToolSource } from '@toolspan/tools-generics';
import { displayPath, isFolder, isInside, realPath } from 'toolspan-system/paths';
import { isAmong, type Layout } from '../layout.ts';
import type { Finding } from '../trust/decide-trust.ts';
import { LateSource } from './late-source.ts';

const LABEL = 'tools';

/** Many repositories keep only shell scripts in `./tools`, and those need no question. Nor do files that are named. */
export async function toolFindings({ named, usual }: Layout): Promise<Finding[]> {
  const found = isFolder(usual.tools) ? await filesOf(usual.tools) : [];
  if (!found.length) return [];
  const consented = new Set((await Promise.all(named.tools.map(filesOf))).flat());
  const count = found.filter((file) => !consented.has(file)).length;
  return count ? [{ text: `./tools: ${count} Python or TypeScript ${count === 1 ? 'file' : 'files'}` }] : [];
}

/** Starts the named tools, the named pytools and, unless `only` is set, the project's `./tools`. */
export async function startTools(
  layout: Layout,
  { only, trusted, skipped }: { only: boolean; trusted: boolean; skipped: boolean },
  options: LoadOptions,
): Promise<ToolSource[]> {
  const { cwd, named, usual } = layout;
  const findsTools = !only && !skipped && !isAmong(usual.tools, named.tools);
  const paths = await withoutRepeats([...named.tools, ...(findsTools && trusted ? [usual.tools] : [])]);
  const labelOf = (path: string): string => displayPath(cwd, path);
  const tools = paths.filter((path) => named.tools.includes(path)).map(labelOf);
  const loaders = () => import('@toolspan/loaders');

  const sources = await Promise.all([
    tools.length ? loaders().then(({ loadTools }) => loadTools(tools, options)) : [],
    ...named.pytools.map(async (path) => (await loaders()).loadPytool(labelOf(path), options)),
    findsTools && (!trusted || paths.includes(usual.tools)) ? startFoundTools(layout, trusted, options) : [],
  ]);
  return sources.flat();
}

/** The project's `./tools`, which may appear at any time. */
async function startFoundTools(layout: Layout, trusted: boolean, options: LoadOptions): Promise<ToolSource> {
  const wasThere = isFolder(layout.usual.tools);
  const source = new LateSource(LABEL, async () => {
    if (!isFolder(layout.usual.tools)) return undefined;
    if (trusted && wasThere) return (await import('@toolspan/loaders')).loadTools(LABEL, options);
    if (trusted) return (await import('@toolspan/loaders/internal')).loadNewFolder(LABEL, options);
    const message = './tools has new code, and this folder is not trusted. Start toolspan again to trust it.';
    return (await toolFindings(layout)).length ? { source: LABEL, message } : undefined;
  });
  await source.refresh();
  return source;
}

/** Drops each path that lies in another, if that folder loads all of its files anyway. */
async function withoutRepeats(paths: readonly string[]): Promise<string[]> {
  const kept: string[] = [];
  for (const path of paths) {
    const around = paths.filter((other) => other !== path && isInside(realPath(other), realPath(path)));
    const covered = new Set((await Promise.all(around.map(filesOf))).flat());
    const own = covered.size ? await filesOf(path) : [];
    if (!own.length || own.some((file) => !covered.has(file))) kept.push(path);
  }
  return kept;
}

async function filesOf(path: string): Promise<string[]> {
  if (!isFolder(path)) return [realPath(path)];
  const { walkFolder } = await import('@toolspan/loaders/internal');
  const { python, script } = walkFolder(path);
  return [...python, ...script].map(realPath);
}
