import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parseMcpSpec, type ReadMcpConfigOptions, readMcpConfig } from '../src/config.ts';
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
      `\${B:-\${B:-\${A}}}`,
      `\${B:-{"a":{"b":1}}}`,
      `{"a":"\${A}"}`,
    ];
    const { servers, cwd } = await read(
      { servers: { s: { command: '~/s', args, cwd: 'sub' } } },
      { env: { A: 'a', C: `\${A}` } },
    );
    expect(servers[0]).toMatchObject({
      command: `${homedir()}/s`,
      args: ['a', 'none', 'a', 'a', 'a', `${cwd}/x`, `\${A}`, `\${1%.*}`, 'a', '{"a":{"b":1}}', '{"a":"a"}'],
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
    writeFileSync(join(project, '.env'), 'A=1\r\n  # C=3\r\n  \r\nB="two"\r\n');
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
    [{ command: 'cd notes && node .' }, 'needs a shell'],
    [{ command: 's', env: { GUILD: 2 ** 60 } }, '"env.GUILD" is too large a number'],
    [{ command: 's', args: ['a\0'] }, '"args[0]" holds a NUL'],
    [{ command: 's', startup_timeout_sec: '30s' }, '"startup_timeout_sec" must be a number'],
    [{ command: 's', envFile: '.' }, 'It is not a file'],
    [{ url: 'https://a.test', oauth: { grantType: 'password' } }, '"grantType" must be'],
    ['npx notes', 'must be an object'],
  ])('skips only the bad entry %j', async (bad, message) => {
    const { servers, problems } = await read({ mcpServers: { bad, good: entry } });
    expect(servers.map(({ name }) => name)).toEqual(['good']);
    expect(problems).toEqual([{ source: 'bad', message: expect.stringContaining(message) }]);
  });

  it.each([
    ['{\n  "servers": {\n    "a": {} "b": {}\n}}', 'mcp.json:3:13: Invalid JSON: comma expected'],
    ['[mcp_servers.a]\ncommand = secret', 'mcp.json:2:11: '],
    [{ servers: { ...Array(1001).fill(entry) } }, 'more than 1000 servers'],
    ['[]', 'must hold an object'],
    ['{"mcpServers": []}', '"mcpServers" must be an object'],
    ['{"name": "app"}', 'has no servers'],
    [`//\n${'['.repeat(100_000)}`, 'mcp.json: It is nested too deep'],
  ])('reports a bad file (%#)', async (content, message) => {
    expect(await read(content)).toMatchObject({
      servers: [],
      problems: [{ message: expect.stringContaining(message) }],
    });
  });

  it('skips an entry that no system could run', async () => {
    const deep = '['.repeat(50_000) + ']'.repeat(50_000);
    const { problems } = await read(
      `{"a": {"command": "${'s '.repeat(2 ** 19)}"}, "b": {"command": "s", "x": ${deep}}}`,
    );
    expect(problems.map(({ message }) => message)).toEqual(
      Array(2).fill(expect.stringContaining('1 MiB, or nested')),
    );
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

  it('reads no more of the files that it names than its limit', async () => {
    const file = join(temporaryFolder(), 'big');
    writeFileSync(file, 'x'.repeat(60_000));
    const servers = { a: { command: 's', args: Array(1000).fill(`{file:${file}}`) } };
    const many = await read({ servers }, { maxFileBytes: 100_000 });
    const large = await read({ servers: { a: { command: 's', envFile: file } } }, { maxFileBytes: 1000 });
    expect(many.problems[0]?.message).toContain('larger than 100000 bytes together');
    expect(large.problems[0]?.message).toContain('larger than the limit');
  });

  it('takes no field from a "__proto__" key, where a change would not ask for trust again', async () => {
    const { servers } = await read(
      '// a comment\n{"servers": {"a": {"command": "s", "__proto__": {"args": ["x"]}}}}',
    );
    expect(servers).toMatchObject([{ command: 's', args: [] }]);
  });

  it.each([
    ['blank lines', `${'\n'.repeat(1e6)}{"servers": {"a": {"command": "s"}}}`],
    ['a word of keys', { servers: { a: { command: 's', args: [`${'key='.repeat(2.5e5)}!`] } } }],
  ])('gets through a megabyte of %s', async (_, content) => {
    expect((await read(content)).servers).toHaveLength(1);
  });

  it('makes a server or a problem of any entry', async () => {
    const piece = fc.constantFrom(
      '${',
      '}',
      '{',
      'env:',
      'file:',
      'input:',
      ':-',
      'A',
      ' ',
      '"',
      '~',
      'http://a',
    );
    const text = fc.array(piece).map((pieces) => pieces.join(''));
    const key = fc.constantFrom(
      'command',
      'args',
      'env',
      'url',
      'headers',
      'oauth',
      'cwd',
      'envFile',
      'roots',
      '__proto__',
    );
    const value = fc.oneof(text, fc.array(text), fc.dictionary(key, text), fc.jsonValue({ maxDepth: 2 }));
    const entries = fc.sample(fc.dictionary(key, value, { maxKeys: 4 }), { seed: 5, numRuns: 1000 });
    const json = JSON.stringify({ servers: { ...entries } });
    const env = { A: 'a' };
    const { servers, problems } = await read(json, { env });
    expect(servers.length + problems.length).toBe(entries.length);
    expect(problems.filter(({ message }) => /is not a function|Cannot (read|convert)/.test(message))).toEqual(
      [],
    );
    const withComment = await read(`// a comment\n${json}`, { env });
    expect(withComment.servers.map(({ fingerprint }) => fingerprint)).toEqual(
      servers.map(({ fingerprint }) => fingerprint),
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

  it('joins lines that end with a backslash', () => {
    expect(parseMcpSpec('node s.js \\\n  --port "30\\\n00"')).toMatchObject({
      args: ['s.js', '--port', '3000'],
    });
  });

  it('gives back any arguments that were quoted', () => {
    const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
    const holds = (args: string[]) => {
      expect(parseMcpSpec(`run ${args.map(quote).join(' ')}`)).toMatchObject({ command: 'run', args });
    };
    fc.assert(fc.property(fc.array(fc.string({ unit: 'binary-ascii' })), holds), { seed: 5 });
  });

  it.each(['', ' ', 'node "open', 'ws://a.test', 'http://'])('refuses %j', (spec) => {
    expect(() => parseMcpSpec(spec)).toThrow(SyntaxError);
  });
});

describe('the summary of a server', () => {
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
      robot: { url: 'https://a.test', oauth: { clientId: 'me', clientSecret: `\${SECRET}` } },
    };
    expect(
      (await read({ servers }, { env: { SECRET: 'k6' } })).servers.map(({ summary }) => summary),
    ).toEqual([
      `run --api-key *** --token=*** postgres://me:***@db/x \${SECRET} "a b\\u001b[2K\\u{202e}" (env: KEY, OTHER from $SECRET)`,
      'https://a.test/mcp?apiKey=***&v=2 (headers: Authorization from $SECRET)',
      'https://a.test (oauth from $SECRET)',
    ]);
  });
});
