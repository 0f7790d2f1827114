import { spawn } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type CallOptions, callTool, createApprover, ToolRegistry } from '@toolspan/tools-generics';
import { contentOf, detachedAgent } from '@toolspan/tools-generics/internal';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadSkills, type SkillFolder, type SkillOptions } from '../index.ts';

type Files = Record<string, string | Buffer>;

const skillText = (name: string, body = 'Do it well.', extra = '') =>
  `---\nname: ${name}\ndescription: All about ${name}\n${extra}---\n${body}\n`;
const PYTOOL = 'def double(n: int) -> int:\n    """Double a number."""\n    return n * 2\n';
const yes = { approve: createApprover({ yes: true }) };

async function open(files: Files, dirs: (string | SkillFolder)[] = ['.'], options: SkillOptions = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'toolspan-skills-')));
  const write = (more: Files) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    }
  };
  write(files);
  const source = await loadSkills(dirs, { cwd, ...options });
  const registry = new ToolRegistry([source]);
  onTestFinished(async () => {
    await registry.close();
    rmSync(cwd, { recursive: true, force: true });
  });
  const call = (name: string, input: unknown, scope: CallOptions = {}) =>
    callTool({ name, input }, { ...scope, registry });
  return { cwd, write, source, registry, call, names: () => registry.list().map((tool) => tool.name) };
}

describe('the catalogue', () => {
  test('shows names and descriptions, and no instructions', async () => {
    const { registry, names } = await open({
      'pdf/SKILL.md': skillText('pdf'),
      'repo/skills/csv/SKILL.md': skillText('csv'),
    });
    expect(names()).toEqual(['skill', 'skill_read', 'skill_run']);
    const tool = registry.getTool('skill');
    expect(tool?.description).toContain('- pdf: All about pdf\n- csv: All about csv');
    expect(tool?.description).not.toContain('Do it well');
    expect(tool?.annotations.pinned).toBe(true);
  });

  test('has no tools without skills, and complains only of a folder that was named', async () => {
    const { names, source } = await open({ 'empty/notes.txt': '' }, [
      'empty',
      { path: 'absent', optional: true },
    ]);
    expect(names()).toEqual([]);
    expect(source.problems).toMatchObject([{ message: expect.stringMatching(/no skill in .*empty/) }]);
  });

  test('keeps the first of two skills with one name, and mentions the other only if it differs', async () => {
    const files = {
      'a/pdf/SKILL.md': skillText('pdf'),
      'b/pdf/SKILL.md': skillText('pdf'),
      'c/pdf/SKILL.md': skillText('pdf', 'Other'),
    };
    const { source, cwd } = await open(files, ['a', 'a/pdf/SKILL.md', 'b', 'c']);
    expect(source.skills.map((skill) => skill.folder)).toEqual([join(cwd, 'a/pdf')]);
    expect(source.problems).toMatchObject([{ source: join(cwd, 'c/pdf/SKILL.md') }]);
  });

  test('leaves a user-only skill to the user', async () => {
    const { source, call, registry } = await open({
      'deploy/SKILL.md': skillText('deploy', 'Ship.', 'disable-model-invocation: true\n'),
      'deploy/steps.md': 'one',
      'pdf/SKILL.md': skillText('pdf'),
    });
    expect(registry.getTool('skill')?.description).not.toContain('deploy');
    expect((await call('skill', { name: 'deploy' })).error?.code).toBe('invalid_input');
    expect((await call('skill_read', { name: 'deploy', path: 'steps.md' })).error?.code).toBe(
      'invalid_input',
    );
    expect(await source.instructions('deploy')).toContain('Ship.');
    expect((await call('skill_read', { name: 'deploy', path: 'steps.md' })).output).toBe('one');
    await expect(source.instructions('depoly')).rejects.toThrow('Did you mean deploy?');
  });
});

describe('SKILL.md', () => {
  const clean = '---\nname: cafe\ndescription: >\n  Order at\n  the café\n---\nOne.\n\n---\nTwo.\n';
  test.each<[string, string | Buffer]>([
    ['as UTF-8', clean],
    ['with a byte order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['as Windows-1252', Buffer.from(clean, 'latin1')],
    ['with a blank first line and trailing spaces', `\n${clean.replace('---\n', '---  \n')}`],
  ])('reads the same when saved %s', async (_, content) => {
    const { source } = await open({ 'cafe/SKILL.md': content });
    expect(source.skills).toMatchObject([
      { name: 'cafe', description: 'Order at the café', body: 'One.\n\n---\nTwo.', leniencies: [] },
    ]);
  });

  test.each([
    ['name: pdf\ndescription: Use when: the user asks', 'pdf', 'Use when: the user asks', ['invalid-yaml']],
    ['name: pdf\ndescription: "Forms" and\n  more: text', 'pdf', '"Forms" and more: text', ['invalid-yaml']],
    ['name:pdf\ndescription:Forms', 'pdf', 'Forms', ['invalid-yaml']],
    ['name: pdf\ndescription: [Draft]', 'pdf', '[Draft]', []],
    ['description: Forms', 'pdf', 'Forms', ['missing-name']],
    ['name: PDF Forms\ndescription: Forms', 'PDF Forms', 'Forms', ['name-format']],
    ['name: 007\ndescription: Forms', '007', 'Forms', ['name-mismatch']],
    ['name: pdf', 'pdf', 'Fill the form.', ['missing-description']],
  ])('forgives %j, and says what it forgave', async (head, name, description, rules) => {
    const { source } = await open({ 'pdf/SKILL.md': `---\n${head}\n---\n# Title\nFill the form.` });
    expect(source.skills).toMatchObject([{ name, description, leniencies: rules.map((rule) => ({ rule })) }]);
    expect(source.problems).toEqual([]);
  });

  test('keeps the valid fields beside an invalid one, and names its line', async () => {
    const { source } = await open({
      'pdf/SKILL.md': skillText('pdf', 'x', 'argument-hint: [a] [b]\nmetadata:\n  owner: docs\n'),
    });
    expect(source.skills).toMatchObject([
      { frontMatter: { 'argument-hint': '[a] [b]', metadata: { owner: 'docs' } }, leniencies: [{ line: 4 }] },
    ]);
  });

  test('that is unusable is a problem, and the other skills load', async () => {
    const files = {
      'big/SKILL.md': 'x'.repeat(2000),
      'empty/SKILL.md': '',
      'open/SKILL.md': '---\nname: open\n',
      'pdf/skill.md': skillText('pdf'),
    };
    const { source } = await open(files, ['.'], { maxFileBytes: 1000 });
    expect(source.skills).toMatchObject([{ name: 'pdf', leniencies: [{ rule: 'file-name' }] }]);
    expect(source.problems?.map(({ message }) => message)).toEqual([
      expect.stringMatching(/big.SKILL.md: .*limit is 1000/),
      expect.stringMatching(/empty.SKILL.md: .*neither a description nor instructions/),
      expect.stringMatching(/open.SKILL.md: .*never ends/),
    ]);
  });

  test('loads with its name and instructions whatever stands in the description', async () => {
    const lines = fc.sample(fc.string({ unit: fc.constantFrom(...'a :#"\'[]{}|>&*!%@`,-?\\\t') }), {
      seed: 1,
      numRuns: 150,
    });
    const files = lines.map((line, n) => [
      `s${n}/SKILL.md`,
      `---\nname: s${n}\ndescription: ${line}\n---\nBody`,
    ]);
    const { source } = await open(Object.fromEntries(files));
    expect(
      source.skills.filter((skill) => skill.folder.endsWith(skill.name) && skill.body === 'Body'),
    ).toHaveLength(150);
  });

  test('is not followed out of an untrusted skill', async () => {
    const { cwd, source } = await open({ 'secret.txt': 'hunter2', 'skills/x/a.txt': '' }, [
      { path: 'skills', trusted: () => false },
    ]);
    symlinkSync(join(cwd, 'secret.txt'), join(cwd, 'skills/x/SKILL.md'));
    await source.refresh?.();
    expect(source.skills).toEqual([]);
    expect(source.problems?.[0]?.message).toContain('links to a file outside');
  });
});

describe('starting a skill', () => {
  test('gives its folder, its instructions with the arguments as they came, and its files', async () => {
    const { call, cwd, source } = await open({
      'pdf/SKILL.md': skillText('pdf', 'Fill $ARGUMENTS; first $ARGUMENTS[0]; pay $1.'),
      'pdf/scripts/fill.py': '',
      'pdf/.git/config': '',
    });
    const args = '"a b.pdf" $& $ARGUMENTS';
    const { output } = await call('skill', { name: 'pdf', arguments: args });
    expect(output).toContain(`Base folder: ${join(cwd, 'pdf')}`);
    expect(output).toContain(`Fill ${args}; first a b.pdf; pay $1.`);
    expect(output).toMatch(/:\n- scripts\/fill.py\n<\/skill>$/);
    expect(await source.instructions('pdf', args)).toBe(output);
  });

  test("reads Claude Code's short placeholders and when_to_use", async () => {
    const extra = 'argument-hint: [file] [page]\nwhen_to_use: For forms.\n';
    const { source, cwd } = await open({
      'pdf/SKILL.md': skillText('pdf', 'Page $1 of $0, for $1.50 or $5. See {baseDir}', extra),
    });
    expect(source.skills[0]?.description).toBe('All about pdf For forms.');
    expect(await source.instructions('pdf', 'a.pdf 3')).toContain(
      `Page 3 of a.pdf, for $1.50 or $5. See ${join(cwd, 'pdf')}`,
    );
  });

  test('appends arguments that have no place', async () => {
    const { source } = await open({ 'pdf/SKILL.md': skillText('pdf') });
    expect(await source.instructions('pdf', 'form.pdf')).toContain('Do it well.\n\nArguments: form.pdf');
  });

  test('loads its pytool and tool folder once, and edits the run that is under way', async () => {
    const { call, names } = await open({
      'math/SKILL.md': skillText('math'),
      'math/pytool.py': `${PYTOOL}\ndef _load_pytool(agent):\n    agent.req["instructions"] += " Show your work."\n`,
      'math/tools/pi.py':
        'def get_pi_tool():\n    return {"name": "pi", "description": "Pi", "inputSchema": {"type": "object"}, "execute": lambda _: 3}\n',
    });
    expect(names()).not.toContain('double');
    const agent = detachedAgent('Be brief.');
    const [first] = await Promise.all([1, 2].map(() => call('skill', { name: 'math' }, { agent })));
    expect(first?.output).toContain('added these tools: double, pi.');
    expect(names()).toEqual(['skill', 'skill_read', 'skill_run', 'double', 'pi']);
    expect((await call('double', { n: 21 })).output).toBe(42);
    expect(agent.system).toBe('Be brief. Show your work.');
  });

  test('gives the instructions of an untrusted skill, and runs none of its code', async () => {
    const files = { 'math/SKILL.md': skillText('math'), 'math/pytool.py': `open("ran", "w")\n${PYTOOL}` };
    const { call, names, cwd } = await open(files, [{ path: '.', trusted: () => false }]);
    expect((await call('skill', { name: 'math' })).output).toMatch(/Do it well.*not trusted/s);
    expect(names()).not.toContain('double');
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });

  test("never runs the project's interpreter for a skill from elsewhere", async () => {
    const { cwd } = await open({ 'math/SKILL.md': skillText('math'), 'math/pytool.py': PYTOOL });
    const cloned = await open({ '.venv/bin/python': '#!/bin/sh\ntouch ran\n' }, [cwd]);
    chmodSync(join(cloned.cwd, '.venv/bin/python'), 0o755);
    expect(await cloned.source.instructions('math')).toContain('added these tools: double.');
    expect(existsSync(join(cloned.cwd, 'ran'))).toBe(false);
  });

  test('tells the model of a pytool that is broken', async () => {
    const { call } = await open({ 'math/SKILL.md': skillText('math'), 'math/pytool.py': 'def (' });
    expect((await call('skill', { name: 'math' })).output).toMatch(
      /Do it well.*failed to load.*pytool.py:1/s,
    );
  });

  test('by the user happens again on resume, but not for text that was only pasted', async () => {
    const files = { 'math/SKILL.md': skillText('math'), 'math/pytool.py': PYTOOL };
    const text = `Follow this.\n\n${await (await open(files)).source.instructions('math')}`;
    const message = { role: 'user', content: [{ type: 'text', text }] } as const;
    const { registry, names } = await open(files);
    await registry.prepare(detachedAgent('', [message]));
    expect(names()).not.toContain('double');
    await registry.prepare(detachedAgent('', [{ ...message, pinned: true }]));
    expect(names()).toContain('double');
  });

  test('happens again for a resumed conversation', async () => {
    const files = { 'math/SKILL.md': skillText('math'), 'math/pytool.py': PYTOOL };
    const content = contentOf(await (await open(files)).call('skill', { name: 'math' }));
    const { registry, names } = await open(files);
    await registry.prepare(detachedAgent('', [{ role: 'tool', callId: '1', name: 'web_request', content }]));
    expect(names()).not.toContain('double');
    await registry.prepare(detachedAgent('', [{ role: 'tool', callId: '1', name: 'skill', content }]));
    expect(names()).toContain('double');
  });
});

describe('skill_read', () => {
  const files = {
    'pdf/SKILL.md': skillText('pdf'),
    'pdf/docs/forms.md': 'a\r\nb',
    'pdf/logo.png': Buffer.from([0x89, 0x50]),
    'pdf/font.ttf': Buffer.from([0, 0, 0, 1]),
    'pdf-private/key.txt': 'secret',
  };

  test('reads text, images and folders, with no need to start the skill', async () => {
    const { call } = await open(files);
    const read = (path: string) => call('skill_read', { name: 'pdf', path });
    expect((await read('docs\\forms.md')).output).toBe('a\nb');
    expect((await read('docs')).output).toBe('docs/forms.md');
    expect(contentOf(await read('logo.png'))).toEqual([
      { type: 'image', data: 'iVA=', mimeType: 'image/png' },
    ]);
    expect((await read('font.ttf')).error?.message).toContain('binary file of 4 bytes');
    expect((await read('forms.md')).error?.message).toContain('Did you mean docs/forms.md?');
  });

  test('stays inside the folder, as skill_run does', async () => {
    const { call, cwd } = await open(files);
    symlinkSync(join(cwd, 'pdf-private'), join(cwd, 'pdf/link'));
    for (const path of ['../pdf-private/key.txt', join(cwd, 'pdf-private/key.txt'), 'link/key.txt', '..']) {
      expect((await call('skill_read', { name: 'pdf', path })).error?.message).toContain('is outside');
      expect((await call('skill_run', { name: 'pdf', script: path }, yes)).error?.message).toContain(
        'is outside',
      );
    }
  });
});

describe('skill_run', () => {
  const withScripts = (scripts: Files, options?: SkillOptions, trusted = true) =>
    open(
      { 's/SKILL.md': skillText('s', 'x', 'allowed-tools: skill_run\n'), ...scripts },
      [{ path: 's', trusted: () => trusted }],
      options,
    );

  test('asks first, whatever allowed-tools says, and a rule can allow one script', async () => {
    const { call } = await withScripts({ 's/ok/a.js': '', 's/b.js': '' });
    const approve = createApprover({ allow: ['skill_run(s ok/*)'] });
    expect((await call('skill_run', { name: 's', script: 'ok/a.js' })).error?.code).toBe('denied');
    expect((await call('skill_run', { name: 's', script: './ok/a.js' }, { approve })).error).toBeUndefined();
    expect((await call('skill_run', { name: 's', script: 'ok/../b.js' }, { approve })).error?.code).toBe(
      'denied',
    );
  });

  test('asks even under an allow rule while the folder is not trusted', async () => {
    const { call } = await withScripts({ 's/a.js': '' }, {}, false);
    const record = await call(
      'skill_run',
      { name: 's', script: 'a.js' },
      { approve: createApprover({ allow: ['skill_run'] }) },
    );
    expect(record.error).toMatchObject({ code: 'denied', message: expect.stringContaining('not trusted') });
  });

  test.each([
    ['a.py', 'import sys\nprint(sys.argv[1])'],
    ['a.mjs', 'console.log(process.argv[2])'],
    ['a.ts', 'enum At { First = 2 }\nconsole.log(await (process.argv[At.First] as string))'],
    ['a.sh', 'printf "%s\\n" "$1"'],
    ['crlf.sh', '\ufeff#!/bin/sh\r\nif true; then\r\nprintf "%s\\n" "$1"\r\nfi\r\n'],
    ['plain', '#!/usr/bin/env python3\r\nimport sys\r\nprint(sys.argv[1])\r\n'],
  ])('runs %s with its arguments as text', async (script, text) => {
    const { call } = await withScripts({ [`s/${script}`]: text });
    const argument = 'é $(echo no); "x" *';
    const record = await call('skill_run', { name: 's', script, args: [argument] }, yes);
    expect(record.error ?? record.output).toEqual({ exitCode: 0, stdout: `${argument}\n`, stderr: '' });
  });

  test('lets scripts import each other, and names the line of a syntax error', async () => {
    const { call } = await withScripts({
      's/scripts/a.py': 'from scripts.b import word\nprint(word)',
      's/scripts/b.py': 'word = "shared"',
      's/a.ts': "import { word } from './b';\nimport './b.js';\nconsole.log(word);",
      's/b.ts': Buffer.from("\ufeffexport const word: string = 'shared';", 'utf16le'),
      's/broken.ts': '\nconst = 1;',
    });
    const run = (script: string) => call('skill_run', { name: 's', script }, yes);
    expect((await run('scripts/a.py')).output).toMatchObject({ stdout: 'shared\n' });
    expect((await run('a.ts')).output).toMatchObject({ stdout: 'shared\n' });
    expect((await run('broken.ts')).error?.message).toContain('broken.ts:2: ');
  });

  test('runs in the working folder, without the keys to models', async () => {
    const env = {
      ...process.env,
      OPENAI_API_KEY: 'key-1-0123456789abcdef',
      ROUTER_KEY: 'key-1-0123456789abcdef',
      ANTHROPIC_API_KEY: 'key-2',
      MAPS_API_KEY: 'maps',
    };
    const { call, cwd } = await withScripts(
      { 's/a.js': 'console.log(JSON.stringify({ ...process.env, cwd: process.cwd() }))' },
      { env },
    );
    const { stdout } = (await call('skill_run', { name: 's', script: 'a.js' }, yes)).output as {
      stdout: string;
    };
    expect(JSON.parse(stdout)).toMatchObject({ cwd, SKILL_DIR: join(cwd, 's'), MAPS_API_KEY: 'maps' });
    expect(stdout).not.toMatch(/key-[12]/);
  });

  test('says why a script failed or could not start', async () => {
    const { call, cwd } = await withScripts({
      's/a.sh': 'echo oops >&2; exit 3',
      's/b': '#!/usr/bin/env no-such-program',
      's/c.txt': '',
    });
    chmodSync(join(cwd, 's/c.txt'), 0o644);
    const failure = async (script: string) =>
      (await call('skill_run', { name: 's', script }, yes)).error?.message;
    expect(await failure('a.sh')).toBe('The script exited with code 3.\nstderr:\noops');
    expect(await failure('b')).toContain('Cannot start no-such-program');
    expect(await failure('c.txt')).toContain('Cannot tell how to run c.txt');
  });

  test('keeps the head and tail of a flood', async () => {
    const { call } = await withScripts({
      's/a.py': 'print("first")\nfor _ in range(100): print("x" * 1000000)\nprint("last")',
    });
    const { stdout } = (await call('skill_run', { name: 's', script: 'a.py' }, yes)).output as {
      stdout: string;
    };
    expect(stdout.length).toBeLessThan(140_000);
    expect(stdout).toMatch(/^first\nx+\n\[\d+ of \d+ bytes left out\]\nx+\nlast\n$/);
  });

  test.each([
    ['is cancelled', 'wait'],
    ['ends', 'exit 0'],
  ])('leaves no process behind when the script %s', async (_, last) => {
    const { call, cwd } = await withScripts({
      's/a.sh': `sleep 300 &\necho $! > draft; mv draft pid\n${last}`,
    });
    const controller = new AbortController();
    const running = call('skill_run', { name: 's', script: 'a.sh' }, { ...yes, signal: controller.signal });
    const pid = await vi.waitFor(() => Number(readFileSync(join(cwd, 'pid'), 'utf8')), 30_000);
    if (last === 'wait') controller.abort();
    expect((await running).error?.code).toBe(last === 'wait' ? 'cancelled' : undefined);
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 30_000);
  });

  test('leaves no process behind when its caller is killed', async () => {
    const { cwd } = await withScripts({ 's/a.sh': 'sleep 300 &\necho $! > draft; mv draft pid\nwait' });
    const program = `import { loadSkills } from '${new URL('../../dist/index.js', import.meta.url)}';
      await (await loadSkills('s')).tools[2].execute({ name: 's', script: 'a.sh' });`;
    const caller = spawn(process.execPath, ['--input-type=module', '-e', program], { cwd, stdio: 'ignore' });
    const pid = await vi.waitFor(() => Number(readFileSync(join(cwd, 'pid'), 'utf8')), 30_000);
    caller.kill('SIGKILL');
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 30_000);
  });
});

/** In a container nothing may reap an orphan, and then it lingers as a zombie. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z');
  } catch {
    return false;
  }
}

describe('refresh', () => {
  test('follows new, changed and removed skills, and keeps the list while nothing changes', async () => {
    const { registry, write, cwd, call, names } = await open({ 'pdf/SKILL.md': skillText('pdf') });
    const before = registry.list();
    write({ 'pdf/SKILL.md': skillText('pdf', 'New words.') });
    await registry.refresh();
    expect(registry.list()).toBe(before);
    expect((await call('skill', { name: 'pdf' })).output).toContain('New words.');

    write({ 'csv/SKILL.md': skillText('csv'), 'pdf/pytool.py': PYTOOL });
    await registry.refresh();
    expect(registry.getTool('skill')?.description).toContain('- csv');
    expect(names()).toContain('double');

    for (const name of ['pdf', 'csv']) rmSync(join(cwd, name), { recursive: true });
    await registry.refresh();
    expect(names()).toEqual([]);
  });

  test('keeps the last good version of a broken save, and says so', async () => {
    const { registry, write, call } = await open({ 'pdf/SKILL.md': skillText('pdf') });
    write({ 'pdf/SKILL.md': '---\nname: pdf' });
    await registry.refresh();
    expect(registry.problems[0]?.message).toContain('The last good version stays in use.');
    expect((await call('skill', { name: 'pdf' })).output).toContain('Do it well.');
    write({ 'pdf/SKILL.md': skillText('pdf') });
    await registry.refresh();
    expect(registry.problems).toEqual([]);
  });
});
