import { exec } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { COMMAND, EXAMPLES, sandbox } from './command.ts';

describe('toolspan new', () => {
  it.each([
    ['tool', 'repo/find_todos', 'tools/repo/find_todos.ts', ['--tools', 'tools'], '>= minLength'],
    ['pytool', 'signal', 'pytools/signal.py', ['--pytool', 'pytools/signal.py'], '>= min_length'],
    ['skill', 'repo/sumUp', '.agents/skills/repo-sum-up/SKILL.md', ['--trust'], '$ARGUMENTS'],
  ])(
    'writes a %s that is clean, with a test that passes and can fail',
    async (kind, name, file, source, vital) => {
      const { run, write, cwd, env } = sandbox();
      const { stdout } = await run(['new', kind, name]);
      const test = () => promisify(exec)(/Test it: +(.*)/.exec(stdout)[1], { cwd, env });
      await test();
      expect((await run(['check', '--json', ...source])).json().problems).toEqual([]);
      write(file, readFileSync(join(cwd, file), 'utf8').replace(vital, ''));
      await expect(test()).rejects.toThrow();
    },
  );

  it("writes a test that passes on a teammate's machine, with toolspan on the PATH", async () => {
    const [mine, theirs] = [sandbox(), sandbox({ 'bin/toolspan': `#!/bin/sh\nexec node "${COMMAND}" "$@"` })];
    await mine.run(['new', 'tool', 'greet']);
    expect(readFileSync(join(mine.cwd, 'tools/greet.test.mjs'), 'utf8')).not.toMatch(/"(file:)?\//);
    cpSync(mine.cwd, join(theirs.cwd, 'far/away/clone'), { recursive: true });
    chmodSync(join(theirs.cwd, 'bin/toolspan'), 0o755);
    const env = { ...theirs.env, PATH: `${join(theirs.cwd, 'bin')}:${theirs.env.PATH}` };
    await promisify(exec)('node --test far/away/clone/tools/greet.test.mjs', { cwd: theirs.cwd, env });
  });

  it('refuses bad names, and writes nothing', async () => {
    const { run, cwd } = sandbox();
    const lines = [
      'tool ../up',
      'tool /abs',
      'tool 9lives',
      'tool tests/x',
      'pytool class',
      'skill nul',
      'widget x',
    ];
    for (const line of lines) expect((await run(['new', ...line.split(' ')])).code, line).toBe(2);
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('writes neither file of a pair if one is there', async () => {
    const { run, cwd } = sandbox({ 'tools/greet.test.mjs': 'mine' });
    expect(await run(['new', 'tool', 'greet'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('exists already'),
    });
    expect(readdirSync(join(cwd, 'tools'))).toEqual(['greet.test.mjs']);
    expect(readFileSync(join(cwd, 'tools/greet.test.mjs'), 'utf8')).toBe('mine');
  });
});

describe('toolspan check', () => {
  it('finds no error or warning in the built-ins and the examples', async () => {
    const pytools = readdirSync(join(EXAMPLES, 'python')).filter((name) => name.endsWith('.py'));
    const sources = [
      ...pytools.flatMap((name) => ['--pytool', join(EXAMPLES, 'python', name)]),
      ...['tool-folder/tools', 'typescript'].flatMap((name) => ['--tools', join(EXAMPLES, name)]),
      ...['--skills', join(EXAMPLES, 'skills'), '--toolbox', 'all'],
    ];
    const { code, json } = await sandbox().run(['check', '--json', ...sources]);
    expect(json().problems.filter(({ severity }) => severity !== 'info')).toEqual([]);
    expect(json().tools.length).toBeGreaterThan(25);
    expect(code).toBe(0);
  });

  it('gives each finding its rule, place and fix, and exits 1 on errors', async () => {
    const { run } = sandbox({
      'a.ts': `/**\n * Find parcels that are late.\n * @doc-code-tool\n * @param depto The code\n * @example {"depot": 1}\n */\nexport function overdue(depot: string) {}\n`,
      'b.py': 'def broken(:\n',
      'c.py':
        'def stock(sku: str):\n    """Count what the warehouse has.\n\n    Args:\n        sku: The item.\n        item: Gone.\n    """\n',
      'skills/notes/SKILL.md':
        '---\nname: Notes\ndescription: Use when: release notes are wanted\n---\nWrite them.\n',
    });
    const { code, stdout } = await run([
      'check',
      '--tools',
      'a.ts',
      '--pytool',
      'b.py',
      '--pytool',
      'c.py',
      '--skills',
      'skills',
    ]);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /^a\.ts:4: warning \[docs-mismatch\] overdue: .*\n {2}fix: Did you mean "depot"\?$/m,
    );
    expect(stdout).toMatch(/^a\.ts:\d: error \[invalid-example\] overdue/m);
    expect(stdout).toMatch(/^b\.py:1: error \[load-failure\]/m);
    expect(stdout).toMatch(/^c\.py:1: warning \[docs-mismatch\] stock: .*"item"/m);
    expect(stdout).toMatch(/SKILL\.md:3: warning \[skill-invalid-yaml\]/);
    expect(stdout).toMatch(/SKILL\.md:2: error \[skill-name-format\]/);
    expect(stdout).toMatch(/^ +\d+ {2}overdue$/m);
    expect(stdout).not.toContain('file_read');
  });

  it('says what it could not check, and saves no snapshot without it', async () => {
    const { run, cwd } = sandbox({ 'tools/a.ts': '' });
    const { json } = await run(['check', '--json', '--save-snapshot', 's.json']);
    expect(json().problems.map(({ rule }) => rule)).toEqual(['not-checked', 'snapshot-not-saved']);
    expect(json().skipped).toEqual([expect.stringContaining('tools')]);
    expect(existsSync(join(cwd, 's.json'))).toBe(false);
    expect((await run(['check'])).stdout).toMatch(/Code that needs --trust was not checked.\n$/);
  });

  it('gives a built-in no file as its place', async () => {
    const { run } = sandbox({ 'a.py': 'def file_read():\n    """Count what the warehouse has."""\n' });
    const { stdout } = await run(['check', '--pytool', 'a.py', '-t', 'file_read']);
    expect(stdout).toContain('[name-conflict]');
    expect(stdout).not.toContain('src/repo');
  });

  it('fails on a change that breaks a snapshot', async () => {
    const code = (parameters) => `def stock(${parameters}):\n    """Count what the warehouse has."""\n`;
    const { run, write } = sandbox({ 'a.py': code('sku: str') });
    const check = (...flags) => run(['check', '--pytool', 'a.py', ...flags]);
    await check('--save-snapshot', 's.json');
    write('a.py', code('sku: str, depot: str = "LDS"'));
    expect((await check('--snapshot', 's.json')).code).toBe(0);
    write('a.py', code('sku: str, depot: str'));
    expect(await check('--snapshot', 's.json')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('input.depot is now required'),
    });
    expect((await check('--snapshot', 'a.py')).code).toBe(2);
  });
});
