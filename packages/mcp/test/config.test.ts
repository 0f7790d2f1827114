import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { describeMcpServer, parseMcpSpec, type ReadMcpConfigOptions, readMcpConfig } from '../src/config.ts';
import { temporaryFolder } from './support.ts';

async function read(content: unknown, options: ReadMcpConfigOptions = {}, name = 'mcp.json') {
  const cwd = temporaryFolder();
  const isRaw = typeof content === 'string' || content instanceof Buffer;
  writeFileSync(join(cwd, name), isRaw ? content : JSON.stringify(content));
  return { ...(await readMcpConfig(name, { cwd, env: {}, ...options })), cwd };
}

const entry = { command: 'npx', args: ['-y', 'notes'], env: { PORT: '1' } };

describe('readMcpConfig', () => {
  it.each([
    ['Claude and Cursor', { mcpServers: { notes: entry } }],
    ['VS Code', { servers: { notes: { type: 'stdio', ...entry } } }],
    ['VS Code settings', { mcp: { inputs: [], servers: { notes: entry } } }],
    ['VS Code settings with a dotted key', { 'editor.tabSize': 2, 'mcp.servers': { notes: entry } }],
    [
      'opencode',
      { mcp: { notes: { type: 'local', command: ['npx', '-y', 'notes'], environment: { PORT: 1 } } } },
    ],
    ['Zed', { context_servers: { notes: { command: { path: 'npx', args: entry.args, env: entry.env } } } }],
    ['a plugin', { notes: entry }],
    ['a whole command line', { mcpservers: { notes: { command: 'npx -y notes', env: entry.env } } }],
    ['Codex', '[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "notes"]\nenv = { PORT = "1" }'],
    ['comments', `// mine\n{ "servers": { /* one */ "notes": ${JSON.stringify(entry)}, }, }`],
    ['a BOM and CRLF', `\ufeff{\r\n"servers": {"notes": ${JSON.stringify(entry)}}}\r\n`],
    ['UTF-16', Buffer.from(`\ufeff${JSON.stringify({ servers: { notes: entry } })}`, 'utf16le')],
  ])('reads the format of %s', async (_, content) => {
    expect(await read(content)).toMatchObject({ servers: [{ name: 'notes', ...entry }], problems: [] });
  });

  it('reads remote servers', async () => {
    const toml =
      '[mcp_servers.a]\nurl = "https://a.test/mcp"\nbearer_token_env_var = "T"\nstartup_timeout_sec = 5';
    expect((await read(toml, { env: { T: 's3' } }, 'config.toml')).servers).toMatchObject([
      { url: 'https://a.test/mcp', headers: { Authorization: 'Bearer s3' }, startTimeoutMs: 5000 },
    ]);
    const json = {
      mcpServers: { b: { type: 'sse', serverUrl: 'https://b.test/sse', disabledTools: ['x'] } },
    };
    expect((await read(json)).servers).toMatchObject([
      { url: 'https://b.test/sse', transport: 'sse', deny: ['x'] },
    ]);
  });

  it("reads Claude Code's servers for this project, before its global ones", async () => {
    const cwd = temporaryFolder();
    const own = { mcpServers: { a: { command: `\${CLAUDE_PROJECT_DIR}/own` } } };
    const projects = { [cwd]: own, '/elsewhere': { mcpServers: { c: entry } } };
    writeFileSync(join(cwd, 'claude.json'), JSON.stringify({ projects, mcpServers: { a: entry, b: entry } }));
    expect(await readMcpConfig('claude.json', { cwd, env: {} })).toMatchObject({
      servers: [{ name: 'a', command: `${cwd}/own` }, { name: 'b' }],
      problems: [],
    });
  });

  it("fills in opencode's {file:PATH}, and shows the path rather than the secret", async () => {
    const file = join(temporaryFolder(), 'key');
    writeFileSync(file, 's3cret\r\n');
    const { servers, problems } = await read({
      mcp: {
        a: { command: ['notes'], environment: { KEY: `{file:${file}}` } },
        b: { command: ['notes', '{file:gone}'] },
      },
    });
    expect(servers).toMatchObject([
      { env: { KEY: 's3cret' }, summary: `notes (env: KEY from {file:${file}})` },
    ]);
    expect(problems[0]?.message).toContain('{file:gone} cannot be read. There is no such file.');
  });

  it('leaves out what is turned off, without reading its variables', async () => {
    const off = `{"servers": {"a": {"command": "\${UNSET}", "disabled": true}, "b": {"command": "b", "enabled": false}}}`;
    expect(await read(off)).toMatchObject({ servers: [], problems: [] });
  });

  it('expands every dialect of variable, once', async () => {
    const args = [
      `\${A}`,
      `\${B:-none}`,
      `\${env:A}`,
      '{env:A}',
      `\${B:-\${A}}`,
      `\${workspaceFolder}/x`,
      `\${C}`,
      `\${1%.*}`,
    ];
    const { servers, cwd } = await read(
      { servers: { s: { command: '~/s', args, cwd: 'sub' } } },
      { env: { A: 'a', C: `\${A}` } },
    );
    expect(servers[0]).toMatchObject({
      command: `${homedir()}/s`,
      args: ['a', 'none', 'a', 'a', 'a', `${cwd}/x`, `\${A}`, `\${1%.*}`],
      cwd: join(cwd, 'sub'),
    });
  });

  it('asks for each input once', async () => {
    const input = vi.fn(async () => 'typed');
    const server = { command: 's', env: { KEY: `\${input:key}` } };
    const inputs = [{ id: 'key', description: 'Your key', password: true }];
    const { servers } = await read({ inputs, servers: { a: server, b: server } }, { input });
    expect(servers).toMatchObject([{ env: { KEY: 'typed' } }, { env: { KEY: 'typed' } }]);
    expect(input.mock.calls).toEqual([['key', 'Your key', true]]);
  });

  it('takes the project of a .vscode file as the workspace, and reads its envFile', async () => {
    const project = temporaryFolder();
    mkdirSync(join(project, '.vscode'));
    writeFileSync(join(project, '.env'), 'A=1\r\nB="two"\r\n');
    const servers = { s: { command: 's', envFile: `\${workspaceFolder}/.env`, env: { A: 'own' } } };
    writeFileSync(join(project, '.vscode/mcp.json'), JSON.stringify({ servers }));
    expect((await readMcpConfig(join(project, '.vscode/mcp.json'))).servers).toMatchObject([
      { env: { A: 'own', B: 'two' } },
    ]);
  });

  it.each([
    [{ command: 's', env: { K: `\${API_KEY}` } }, 'API_KEY is not set'],
    [{ command: `\${input:path}` }, 'input:path} got no answer'],
    [{ args: [] }, 'needs a "command" or a "url"'],
    [{ command: 's', args: '-y' }, '"args" must be a list'],
    [{ command: 's', env: { A: {} } }, '"env.A" must be text'],
    [{ command: [] }, '"command" is empty'],
    [{ url: 'ftp://a.test' }, 'starts with http://'],
    ['npx notes', 'must be an object'],
  ])('skips only the bad entry %j', async (bad, message) => {
    const { servers, problems } = await read({ mcpServers: { bad, good: entry } });
    expect(servers.map(({ name }) => name)).toEqual(['good']);
    expect(problems).toEqual([{ source: 'bad', message: expect.stringContaining(message) }]);
  });

  it.each([
    ['{\n  "servers": {\n    "a": {} "b": {}\n}}', 'mcp.json:3:13: Invalid JSON: comma expected'],
    ['[mcp_servers.a]\ncommand = secret', 'mcp.json:2:11: '],
    ['[]', 'must hold an object'],
    ['{"mcpServers": []}', '"mcpServers" must be an object'],
    ['{"name": "app"}', 'has no servers'],
    [`//\n${'['.repeat(100_000)}`, 'mcp.json: '],
  ])('reports a bad file (%#)', async (content, message) => {
    expect(await read(content)).toMatchObject({
      servers: [],
      problems: [{ message: expect.stringContaining(message) }],
    });
  });

  it('reports a file that is missing, a folder or too large', async () => {
    const { cwd } = await read('');
    truncateSync(join(cwd, 'mcp.json'), 9 * 2 ** 20);
    const results = await Promise.all(
      ['none.json', '.', 'mcp.json'].map((file) => readMcpConfig(file, { cwd })),
    );
    expect(results.map(({ problems }) => problems[0]?.message).join()).toMatch(
      /no such file.*not a file.*8 MiB/,
    );
  });

  it('changes the fingerprint with the entry, but not with its layout or variables', async () => {
    const print = async (s: object, A = '1') =>
      (await read({ servers: { s } }, { env: { A } })).servers[0]?.fingerprint;
    const first = await print({ command: 'a', args: [`\${A}`] });
    expect(await print({ args: [`\${A}`], command: 'a' }, '2')).toBe(first);
    expect(await print({ command: 'b', args: [`\${A}`] })).not.toBe(first);
    expect(await print({ command: 'a', args: [`\${A}`], env: { NODE_OPTIONS: '-r x' } })).not.toBe(first);
  });
});

describe('parseMcpSpec', () => {
  it.each([
    ['npx -y @modelcontextprotocol/server-filesystem@latest /tmp', 'filesystem'],
    ['uvx --from git+https://a.test/x mcp-server-git', 'git'],
    ['npx @playwright/mcp', 'playwright'],
    ['/usr/bin/node ./weather/dist/index.js', 'weather'],
    ['KEY=1 python3 -m notes_server', 'notes'],
    ['python server.py', 'server'],
    ['docker run -i --rm -e TOKEN registry.test/team/github-mcp-server:1', 'github'],
    ['sh -c "cd x && node parcels.js"', 'parcels'],
    ['https://mcp.linear.test/sse', 'linear'],
    ['localhost:3000/mcp', 'localhost-3000'],
  ])('names %s as %s', (spec, name) => {
    expect(parseMcpSpec(spec).name).toBe(name);
  });

  it('reads quotes, leading variables and chains', () => {
    expect(parseMcpSpec(`A=1 node "my server.js" 'a"b' "" ~/x`)).toMatchObject({
      command: 'node',
      args: ['my server.js', 'a"b', '', `${homedir()}/x`],
      env: { A: '1' },
    });
    expect(parseMcpSpec('cd x && node s.js')).toMatchObject({
      command: 'sh',
      args: ['-c', 'cd x && node s.js'],
    });
  });

  it('gives back any arguments that were quoted', () => {
    const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
    const holds = (args: string[]) => {
      expect(parseMcpSpec(`run ${args.map(quote).join(' ')}`)).toMatchObject({ command: 'run', args });
    };
    fc.assert(fc.property(fc.array(fc.string()), holds), { seed: 5 });
  });

  it.each(['', ' ', 'node "open', 'ws://a.test', 'http://'])('refuses %j', (spec) => {
    expect(() => parseMcpSpec(spec)).toThrow(SyntaxError);
  });
});

describe('describeMcpServer', () => {
  it('shows what would run and which variables it gets, but no secret', async () => {
    const args = [
      '--api-key',
      'k1',
      '--token=k2',
      'postgres://me:k3@db/x',
      `\${SECRET}`,
      'a b\u001b[2K\u202e',
    ];
    const servers = {
      local: { command: 'run', args, env: { KEY: 'k4', OTHER: `\${SECRET}` } },
      remote: { url: 'https://a.test/mcp?apiKey=k5&v=2', headers: { Authorization: `Bearer \${SECRET}` } },
    };
    expect((await read({ servers }, { env: { SECRET: 'k6' } })).servers.map(describeMcpServer)).toEqual([
      `run --api-key *** --token=*** postgres://me:***@db/x \${SECRET} "a b\\u001b[2K\\u{202e}" (env: KEY, OTHER from $SECRET)`,
      'https://a.test/mcp?apiKey=***&v=2 (headers: Authorization from $SECRET)',
    ]);
  });
});
