import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { SourceRequest } from '@toolspan/graph';
import { openProject } from '@toolspan/project';
import type { ToolSource } from '@toolspan/tools-generics';
import { note } from '../../terminal/output.ts';
import { projectQuestions } from '../../terminal/project-questions.ts';
import { canAsk } from '../../terminal/questions.ts';
import type { Workspace } from '../workspace.ts';

/** Starts a source that a graph's node names, as its flag would. */
export async function openNodeSource(
  workspace: Workspace,
  { kind, spec, folder }: SourceRequest,
): Promise<ToolSource[]> {
  const { flags, interactive, signal, paths, settings } = workspace;
  const { input, onAuthorize } = interactive && canAsk() ? projectQuestions(signal) : {};
  const onLog = (text: string, source: string): void => note(`${source}: ${text.trimEnd()}`);
  const onServerLog = flags.debug ? onLog : undefined;
  if (kind !== 'mcp') {
    const named = kind === 'pytool' ? { pytools: [spec] } : { mcpConfigs: [spec] };
    const { sources, problems } = await openProject({
      ...named,
      only: true,
      mcpDeny: flags['mcp-deny'],
      input,
      onAuthorize,
      onLog,
      onServerLog,
    });
    return [...sources, { label: spec, tools: [], problems }];
  }

  const [{ connectMcp }, { parseMcpSpec }] = await Promise.all([
    import('@toolspan/mcp'),
    import('@toolspan/mcp/config'),
  ]);
  const server = parseMcpSpec(spec);
  // Only a word that looks like a path counts as one: a folder named "node" must not stand in for the program.
  const besideGraph = (word: string): string =>
    /\.\w|[\\/]/.test(word) && existsSync(resolve(folder, word)) ? resolve(folder, word) : word;
  const located =
    server.command === undefined
      ? server
      : { ...server, command: besideGraph(server.command), args: server.args?.map(besideGraph) };
  const { startTimeoutSeconds } = settings.limits;
  const startTimeoutMs = startTimeoutSeconds && startTimeoutSeconds * 1000;
  return [
    await connectMcp(located, {
      deny: flags['mcp-deny'],
      authDir: paths.auth,
      startTimeoutMs,
      onAuthorize,
      onLog: onServerLog,
    }),
  ];
}
