import { dirname, resolve } from 'node:path';
import type { Problem } from '@toolspan/tools-generics';
import { formatSize, isRecord, messageOf } from '@toolspan/tools-generics/internal';
import { expandHome } from 'toolspan-system/folders';
import { DEFAULT_MAX_FILE_BYTES, readTextFile } from 'toolspan-system/text-file';
import type { Variables } from './expand-variables.ts';
import { parseDocument } from './parse-document.ts';
import { readEntry } from './read-entry.ts';
import type { McpServerConfig } from './server-config.ts';

export interface ReadMcpConfigOptions {
  /** The workspace folder, from which `file` and relative paths resolve. By default, the file's own project. */
  cwd?: string | undefined;
  /** Where variables come from. By default, `process.env`. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** A larger file is a problem. By default, 8 MiB. */
  maxFileBytes?: number | undefined;
  /** Answers `${input:id}`. It is called once for each id. */
  input?(id: string, description?: string, secret?: boolean): Promise<string | undefined>;
}

export interface McpConfig {
  servers: McpServerConfig[];
  problems: Problem[];
}

/** What a file counts for at the least, so that a config cannot name one without end. */
const LEAST_FILE_BYTES = 4096;
const MAX_SERVERS = 1000;
const SECTIONS = ['mcpServers', 'servers', 'mcp_servers', 'context_servers', 'mcp.servers', 'mcp'];

/** Reads the MCP config of any common host. It never rejects: a bad file or entry is a problem. */
export async function readMcpConfig(file: string, options: ReadMcpConfigOptions = {}): Promise<McpConfig> {
  const path = resolve(options.cwd ?? '', file);
  const maxBytes = options.maxFileBytes ?? DEFAULT_MAX_FILE_BYTES;
  const workspaceFolder = resolve(
    options.cwd ?? dirname(path).replace(/[\\/]\.(?:vscode|cursor|codex|gemini|zed)$/, ''),
  );
  let document: Record<string, unknown>;
  let entries: [string, unknown][];
  try {
    document = await readDocument(path, maxBytes);
    entries = entriesOf(withProjectServers(document, workspaceFolder));
    if (entries.length > MAX_SERVERS) throw new Error(`It has more than ${MAX_SERVERS} servers.`);
  } catch (error) {
    const message = messageOf(error);
    return {
      servers: [],
      problems: [{ source: file, message: `${file}:${/^\d/.test(message) ? '' : ' '}${message}` }],
    };
  }

  let spareBytes = maxBytes;
  const variables: Variables = {
    env: options.env ?? process.env,
    workspaceFolder,
    async file(name) {
      const tooMuch = `The files that the config names are larger than ${formatSize(maxBytes)} together.`;
      if (spareBytes < 0) throw new Error(tooMuch);
      const text = readText(resolve(dirname(path), expandHome(name, process.env)), maxBytes);
      spareBytes -= Math.max(text.length, LEAST_FILE_BYTES);
      return text;
    },
    input: inputsOf(document, options),
  };
  const names = new Set<string>();
  const config: McpConfig = { servers: [], problems: [] };
  for (const [name, written] of entries) {
    try {
      if (!isRecord(written)) throw new Error('It must be an object with a "command" or a "url".');
      if (isOff(written)) continue;
      if (names.has(name)) throw new Error('Its name is used twice.');
      config.servers.push(await readEntry(name, written, variables));
      names.add(name);
    } catch (error) {
      const message = `The server "${name}" in ${file} is skipped. ${messageOf(error)}`;
      config.problems.push({ source: name, message });
    }
  }
  return config;
}

function readText(path: string, maxBytes: number): string {
  try {
    return readTextFile(path, { maxBytes });
  } catch (error) {
    const clause = messageOf(error);
    throw new Error(`${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`);
  }
}

async function readDocument(path: string, maxBytes: number): Promise<Record<string, unknown>> {
  const document = await parseDocument(readText(path, maxBytes), path);
  if (!isRecord(document)) throw new Error('It must hold an object with the servers under "mcpServers".');
  return document;
}

/** `claude mcp add` files a server in `~/.claude.json` under its project's folder, where it beats a global one. */
function withProjectServers(document: Record<string, unknown>, folder: string): Record<string, unknown> {
  const { projects, mcpServers } = document;
  const project = isRecord(projects) && (projects[folder] ?? projects[folder.replaceAll('\\', '/')]);
  if (!isRecord(project) || !isRecord(project.mcpServers)) return document;
  return { ...document, mcpServers: { ...(isRecord(mcpServers) && mcpServers), ...project.mcpServers } };
}

function entriesOf(document: Record<string, unknown>): [string, unknown][] {
  const sections = Object.entries(document).flatMap(([key, value]): [string, unknown][] => {
    if (!SECTIONS.some((section) => fold(section) === fold(key)) || value === null) return [];
    const nested = fold(key) === 'mcp' && isRecord(value) && !isEntry(value.servers) && value.servers;
    return [[key, nested || value]];
  });
  if (sections.length) {
    return sections.flatMap(([key, section]) => {
      if (isRecord(section)) return Object.entries(section);
      throw new Error(`"${key}" must be an object with one entry for each server's name.`);
    });
  }
  // A plugin's config has its servers at the top.
  const bare = Object.entries(document).filter(([key]) => key !== '$schema');
  if (!bare.length || bare.some(([, value]) => isEntry(value))) return bare;
  throw new Error('It has no servers. Put them under "mcpServers".');
}

function isOff({ disabled, enabled }: Record<string, unknown>): boolean {
  return disabled === true || disabled === 'true' || enabled === false || enabled === 'false';
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, '');
}

function isEntry(value: unknown): boolean {
  return (
    isRecord(value) && (Array.isArray(value.command) || typeof (value.command ?? value.url) === 'string')
  );
}

function inputsOf(document: Record<string, unknown>, options: ReadMcpConfigOptions): Variables['input'] {
  const declared = [document.inputs, isRecord(document.mcp) && document.mcp.inputs].flat().filter(isRecord);
  const byId = new Map(declared.reverse().map((input) => [input.id, input]));
  const answers = new Map<string, string | undefined>();
  return async (id) => {
    if (!answers.has(id)) {
      const { description, password, default: preset } = byId.get(id) ?? {};
      const hint = typeof description === 'string' ? description : undefined;
      const answer = await options.input?.(id, hint, password === true);
      answers.set(id, answer || (typeof preset === 'string' ? preset : answer));
    }
    return answers.get(id);
  };
}
