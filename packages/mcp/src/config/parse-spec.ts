import { describeServer } from './describe-server.ts';
import { fingerprintOf, type McpServerConfig, type McpServerEntry } from './server-config.ts';
import { splitCommand } from './split-command.ts';

const LAUNCHERS =
  /^(?:npx|npm|pnpm|pnpx|yarn|bunx?|node|tsx|deno|uvx?|pipx|poetry|python[\d.]*|py|docker|podman|java|dotnet|go|cargo|(?:ba|z)?sh|cmd|env|run|exec|dlx|tool|\/c)$/i;
const FLAGS_WITH_VALUE =
  /^(?:-e|-v|-w|-p|--env|--env-file|--volume|--mount|--name|--network|--from|--with|--package|--python|--directory|--project|--import|--require)$/;
/** Parts of a path that say nothing of which server it is. */
const GENERIC = /^(?:index|main|__main__|cli|app|server|mcp|stdio|dist|build|src|lib|bin|\.*)$/i;
const MAX_NAME_CHARS = 200;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** Reads a URL or a command line, and names the server after it. Throws if it is neither. */
export function parseMcpSpec(spec: string): McpServerConfig {
  const text = spec.trim();
  const entry = entryOf(text);
  return { ...entry, summary: describeServer(entry), fingerprint: fingerprintOf(text) };
}

function entryOf(text: string): McpServerEntry & { name: string } {
  const address = /^(?:localhost|127\.0\.0\.1):\d+(?:\/\S*)?$/.test(text) ? `http://${text}` : text;
  if (/^[a-z]+:\/\//i.test(address)) return { name: nameOfHost(checkedUrl(address)), url: address };

  const { words, needsShell } = splitCommand(text);
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  if (!command) throw new SyntaxError('An MCP server needs a URL or a command line.');
  const name = nameOfCommand([command, ...args]);
  if (needsShell) {
    const shell =
      process.platform === 'win32' ? { command: 'cmd', flag: '/c' } : { command: 'sh', flag: '-c' };
    return { name, command: shell.command, args: [shell.flag, text] };
  }
  const env = Object.fromEntries(words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []));
  return { name, command, args, ...(start > 0 && { env }) };
}

/** The message leaves the URL out, since it may hold a key. */
export function checkedUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new SyntaxError("An MCP server's URL must be a valid address that starts with http:// or https://.");
}

function nameOfHost({ hostname, port }: URL): string {
  if (/^(?:localhost|[\d.]+|\[.*\])$/.test(hostname)) {
    const host = /^(?:localhost|127\.|\[::1\])/.test(hostname) ? 'localhost' : hostname;
    return safeName(port ? `${host}-${port}` : host);
  }
  return safeName(hostname.split('.').find((label) => !/^(?:www|api|mcp|server)$/.test(label)) ?? hostname);
}

function nameOfCommand(words: readonly string[]): string {
  // A script given to a shell is one word, and its last command is the server.
  const all = words.flatMap((word, index) => (words[index - 1] === '-c' ? word.split(/\s+/) : word));
  const last = all.slice(all.findLastIndex((word) => /(?:&&|;)$/.test(word)) + 1);
  const subject = last.find(
    (word, index) =>
      !word.startsWith('-') &&
      !ASSIGNMENT.test(word) &&
      !LAUNCHERS.test(word) &&
      !LAUNCHERS.test(partsOf(word).at(-1) ?? '') &&
      !FLAGS_WITH_VALUE.test(last[index - 1] ?? ''),
  );
  const parts = partsOf(subject ?? words[0] ?? '');
  const part = parts.findLast((candidate) => !GENERIC.test(candidate)) ?? parts.at(-1) ?? '';
  return safeName(part.replace(/^(?:(?:mcp|server)[-_])+|(?:[-_](?:mcp|server))+$/gi, '') || part);
}

/** The segments of a path or package name, without a version or an extension. */
function partsOf(word: string): string[] {
  return word.split(/[\\/]/).map((part) =>
    part
      .slice(0, MAX_NAME_CHARS)
      .replace(/(?<=..)(?:@|==|:).*$/, '')
      .replace(/\.(?:[cm]?[jt]s|py|sh|jar|exe|cmd|bat)$/i, ''),
  );
}

function safeName(text: string): string {
  return (
    text
      .slice(0, MAX_NAME_CHARS)
      .replace(/[^\w-]+/g, '_')
      .replace(/^_+|_+$/g, '') || 'mcp'
  );
}
