import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith, project } from './project.ts';

const judgeCommand = (command: string, policy = {}) => project().judge('shell_exec', { command }, policy);

test.each([
  'git status',
  'git   status -s',
  'git status "a;b" \'$(c)\' d\\&e *.ts',
  'git status && git status --short # and; more',
  'git \\\n  status',
  'git status 2>&1 | git status >&2',
  'git status > /dev/null 2>/dev/null </dev/null',
])('a rule for git status allows %j', async (command) => {
  expect((await judgeCommand(command)).allowed).toBe(false);
  expect((await judgeCommand(command, { allow: ['shell_exec(git status*)'] })).allowed).toBe(true);
});

test.each([
  ...[';', '&&', '||', '|', '|&', '&', '\n', '\r'].map((operator) => `git status ${operator} other`),
  ...['$(a)', '"$(a)"', '`a`', '<(a)', '$a', '$((1))', '{a,b}', "$'a'", '"open'].map(
    (word) => `git status ${word}`,
  ),
  ...['> a', '>> a', '< a', '2>a', '&> a', '<<< a', '<<E\na\nE'].map(
    (redirection) => `git status ${redirection}`,
  ),
  ...['2>&1 >a', '2>&1a', '>&a', '>/dev/null/../a', '&>/dev/null other', '2>&1; other'].map(
    (redirection) => `git status ${redirection}`,
  ),
  'git status $(git status)',
  'git status a#; other',
  "git status # '\nother # '",
  'git status # \\\nother',
  "git status \\'; other \\'",
  'GIT_DIR=x git status',
  'git\\ status/../other',
  '(git status)',
])('a rule for git status does not allow %j', async (command) => {
  expect((await judgeCommand(command, { allow: ['shell_exec(git status*)'] })).allowed).toBe(false);
});

test.each([
  ...['"rm" x', "r''m x", '\\rm x', '/bin/rm x', 'A=1 rm x', '>log rm x', '! rm x', '{ rm x; }', 'r\\\nm x'],
  ...['sudo -u me rm x', 'ls | xargs -n 1 rm', 'find . -exec rm {} +', 'env A=1 nice rm x', 'time rm x'],
  ...['bash -lc "ls; rm x"', 'eval rm x', 'sudo sh -c "rm x"', 'sh <<E\nrm x\nE', 'sh <<< "rm x"'],
  ...['if a; then rm x; fi', 'for a in b; do rm x; done', 'f() { rm x; }', 'a "$(case b in b) rm x;; esac)"'],
  ...[
    "cat <<E\nit's\nE\nrm x",
    'cat <<E\n$(rm x)\nE',
    'a > "$(rm x)"',
    'a $((1 << 2))\nrm x',
    "a $'\\''; rm x",
  ],
])('a rule against rm sees it in %j', async (command) => {
  expect((await judgeCommand(command, { yes: true, deny: ['shell_exec(rm*)'] })).allowed).toBe(false);
});

test.each(['echo "rm x"', 'git rm x', "cat <<'E'\nrm $(rm x)\nE", 'ls # rm x'])(
  'a rule against rm lets %j pass',
  async (command) => {
    expect((await judgeCommand(command, { yes: true, deny: ['shell_exec(rm*)'] })).allowed).toBe(true);
  },
);

test('a quoted substitution that bash would still run is not taken for text', async () => {
  const command = "printf -v 'a[$(rm x)]' b";
  expect((await judgeCommand(command, { allow: ['shell_exec(*)'] })).allowed).toBe(false);
  expect((await judgeCommand(command)).review.subjects).toContain('rm x');
});

test('a command past the limits is refused, not half read', async () => {
  const { failure } = project();
  expect(await failure('shell_exec', { command: `: ${'"$(: '.repeat(5000)}` })).toContain('too intricate');
  for (const part of ['eval ', ': <<E\n']) {
    expect(await failure('shell_exec', { command: part.repeat(20_000) })).toContain('too intricate');
  }
  expect(await failure('shell_exec', { command: `: ${'a'.repeat(200_000)}` })).toContain('at most');
});

test('a command is found however it is nested', async () => {
  const { judge } = project();
  const nestings: ((inner: string) => string)[] = [
    (inner) => `a && ${inner}`,
    (inner) => `${inner}\nb ')' "(" | c`,
    (inner) => `a $( ${inner} )`,
    (inner) => `a "it's $( ${inner} ) b"`,
    (inner) => `a \${b:- #$( ${inner} )}`,
    (inner) => `a <( ${inner} )`,
    (inner) => `A=$( ${inner} ) a`,
    (inner) => `a \`${inner.replace(/[\\`$]/g, '\\$&')}\``,
    (inner) => `( ${inner} ) 2>&1`,
    (inner) => `while a; do ${inner}; done`,
    (inner) => `sh -c '${inner.replaceAll("'", "'\\''")}'`,
  ];
  const isFound = fc.asyncProperty(
    fc.array(fc.constantFrom(...nestings), { maxLength: 6 }),
    async (layers) => {
      const command = layers.reduce((inner, nest) => nest(inner), 'target x');
      expect((await judge('shell_exec', { command })).review.subjects, command).toContain('target x');
    },
  );
  await fc.assert(isFound, { seed: 2, numRuns: 1000 });
});

test('when a command is not opaque, bash runs nothing but its subjects', async () => {
  const { judge } = project();
  const cwd = folderWith();
  const bash = execFileSync('sh', ['-c', 'command -v bash']).toString().trim();
  // No program can be found, so bash only reports each one that it would have run.
  const prelude = 'PATH=/nowhere; command_not_found_handle() { printf "%s\\0" "$1" >&3; }\n';
  const pieces = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom('aa', 'bb', ' ', ' cc ', ';', '&&', '|', '&', '\n', '\t') },
    { weight: 4, arbitrary: fc.constantFrom("'", '"', '\\', '#', ' #', '\\\n', "';'", '"&"', '\\"', '=') },
    { weight: 1, arbitrary: fc.constantFrom(' 2>&1', '>&2', '>/dev/null') },
    { weight: 1, arbitrary: fc.constantFrom('$(', ')', '`', '>', '<', '$', '{', '}', '(', '!', '*', '\r') },
  );
  let commandsRun = 0;
  const agrees = fc.asyncProperty(fc.array(pieces, { maxLength: 10 }), async (parts) => {
    const command = `aa ${parts.join('')}`;
    const { review } = await judge('shell_exec', { command });
    if (review.opaque) return;
    const { output } = spawnSync(bash, ['-c', prelude + command], {
      cwd,
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    });
    const bare = (text: string) => text.replace(/\\\n|['"\\]/g, '');
    const programs = (review.subjects ?? []).map((subject) => bare(subject).split(' ')[0]);
    for (const program of String(output[3]).split('\0').slice(0, -1)) {
      commandsRun++;
      expect(programs, command).toContain(bare(program));
    }
    expect(readdirSync(cwd), command).toEqual([]);
  });
  await fc.assert(agrees, { seed: 3, numRuns: 1000 });
  expect(commandsRun).toBeGreaterThan(300);
});

test('no pattern allows Python code or typed keys, but a deny rule sees what is typed', async () => {
  const { judge, output } = project();
  const input = { code: 'print(1)' };
  expect((await judge('python_exec', input, { allow: ['python_exec(print*)'] })).allowed).toBe(false);
  await output('shell_interactive_start', { command: 'cat' });
  const typed = async (data: string, policy: object) =>
    (await judge('shell_interactive_write', { data }, policy)).allowed;
  expect(await typed('ls\n', { allow: ['shell_*(ls*)'] })).toBe(false);
  expect(await typed('ls\rrm x\r', { yes: true, deny: ['shell_*(rm*)'] })).toBe(false);
  expect(await typed('ls\n', { allow: ['shell_interactive_write'] })).toBe(true);
});
