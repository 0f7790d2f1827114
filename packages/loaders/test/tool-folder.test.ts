import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { type LoadOptions, loadTools } from '../src/index.ts';
import { type Files, folderWith, type Project, project } from './python-project.ts';

const folder = (files: Files, path = 'tools', options: LoadOptions = {}): Promise<Project> =>
  project(files, (given) => loadTools(path, { ...given, ...options }));

/** A module with one tool, whose result is a Python expression over `inputs`. */
const python = (name: string, result = 'inputs', top = ''): string => `${top}
def get_${name}_tool():
    schema = {"type": "object", "properties": {"a": {"type": "integer"}}}
    return {"name": "${name}", "description": "Does ${name}", "inputSchema": schema, "execute": lambda inputs: ${result}}
`;

const typescript = (
  name: string,
  result = 'n * 2',
): string => `/** @doc-code-tool\n * @purpose Does ${name} */
export function ${name}(n: number) { return ${result}; }\n`;

describe('a tool folder', () => {
  it('reads a loose schema as its author meant it', async () => {
    const { registry, problems, output, call } = await folder({
      'tools/loose.py': `
        def tool(name, **schema): return lambda: {"name": name, "execute": dict, **schema}
        get_words_tool = tool("words", inputSchema={"required": "path", "properties": {
            "path": "str",
            "count": {"type": int, "required": True, "description": None, "default": None},
            "tags": {"type": "List", "items": "string", "required": False},
            "type": {"type": "any"},
            "note": "Why it is needed",
        }})
        get_bare_tool = tool("bare", inputSchema={"title": {"type": "string"}, "type": {"type": "bool"}})
        get_openai_tool = tool("openai", parameters={"type": "object", "required": ["q"]})`,
    });
    expect(problems()).toEqual([]);
    expect(registry.list().map(({ inputSchema }) => inputSchema)).toEqual([
      {
        type: 'object',
        required: ['path', 'count'],
        properties: {
          path: { type: 'string' },
          count: { type: 'integer', default: null },
          tags: { type: 'array', items: { type: 'string' } },
          type: {},
          note: { description: 'Why it is needed' },
        },
      },
      { type: 'object', properties: { title: { type: 'string' }, type: { type: 'boolean' } } },
      { type: 'object', required: ['q'] },
    ]);
    expect(await output('words', { path: 'a', count: 1, type: 2 })).toEqual({ path: 'a', count: 1, type: 2 });
    expect((await call('words', { path: 'a' })).error?.code).toBe('invalid_input');
  });

  it('takes .tsx files, but not their tests', async () => {
    const { names } = await folder({
      'tools/a.tsx': typescript('card'),
      'tools/a.test.tsx': typescript('no'),
    });
    expect(names()).toEqual(['card']);
  });

  it('does not advise installing a part of core that is not supplied', async () => {
    const { problems } = await folder({ 'tools/a.py': 'from core.memory import recall' });
    expect(problems()).toEqual([
      'tools/a.py:1: cannot import "core.memory". Add core/memory.py to the project.',
    ]);
  });

  it('loads Python and TypeScript side by side, in sorted order, and skips what is no tool', async () => {
    const { names, problems, logs, output, registry, cwd } = await folder({
      'tools/web/fetch.py': python('second'),
      'tools/repo/any-name.v2.py': python('first'),
      'tools/repo/git_tools.py': python('nested'),
      'tools/web/twice.ts': typescript('twice'),
      'tools/web/index.ts': "export * from './twice.ts';",
      'tools/web/plain.ts': 'export const helper = () => 1;',
      'tools/web/twice.test.ts': typescript('no'),
      'tools/repo_tools.py': python('no'),
      'tools/__init__.py': python('no'),
      'tools/test_it.py': python('no'),
      'tools/tests/it.py': python('no'),
      'tools/.hidden/it.py': python('no'),
      'tools/node_modules/it.py': python('no'),
      'tools/env/pyvenv.cfg': '',
      'tools/env/lib/it.py': python('no'),
    });
    symlinkSync(cwd, join(cwd, 'tools/loop'));
    await registry.refresh();
    expect(problems()).toEqual([]);
    expect(names()).toEqual(['first', 'nested', 'second', 'twice']);
    expect(logs).toEqual([expect.stringContaining('Skipped tools/repo_tools.py')]);
    expect(registry.getTool('first')).toMatchObject({ description: 'Does first', source: 'tools' });
    expect(await output('first', { a: 1, unlisted: true })).toEqual({ a: 1, unlisted: true });
    expect(await output('twice', { n: 4 })).toBe(8);
  });

  it('imports each module once, by relative, full or bare name, and hides no library', async () => {
    const imports = 'import shared, time\nfrom . import shared as a\nfrom tools.NS import shared as b';
    const result = '[__name__, shared.NAME, shared is a is b, hasattr(time, "sleep")]';
    const { output, problems } = await folder(
      {
        'kit/repo/shared.py': 'NAME = "repo"',
        'kit/web/shared.py': 'NAME = "web"',
        'kit/repo/time.py': python('one', result, imports.replace('NS', 'repo')),
        'kit/web/two.py': python(
          'two',
          result,
          `${imports.replace('NS', 'web')}\nfrom ..repo.time import get_one_tool`,
        ),
      },
      'kit',
    );
    expect(problems()).toEqual([]);
    expect(await output('one')).toEqual(['tools.repo.time', 'repo', true, true]);
    expect(await output('two')).toEqual(['tools.web.two', 'web', true, true]);
  });

  it('loads the rest when modules are broken, exit, crash or hang', async () => {
    const { names, problems, output, write, registry } = await folder(
      {
        'tools/a.py': python('before', '1'),
        'tools/b.py': 'def broken(:',
        'tools/c.py': 'import os\nos._exit(4)',
        'tools/d.py': 'import ctypes\nctypes.string_at(0)',
        'tools/e.py': 'open("tries", "a").write("x")\nwhile True: pass',
        'tools/f.py': `${python('beside')}def get_bad_tool(): return {"name": "bad"}`,
        'tools/g.py': python('after', 'open("tries").read()'),
      },
      'tools',
      { startTimeoutMs: 5000 },
    );
    expect(names()).toEqual(['before', 'beside', 'after']);
    expect(problems()).toEqual([
      expect.stringMatching(/^tools\/b\.py:1: SyntaxError/),
      expect.stringMatching(/^tools\/c\.py: .*exited with code 4/),
      expect.stringMatching(/^tools\/d\.py:2: .*SIGSEGV/),
      expect.stringMatching(/^tools\/e\.py(:2)?: did not load within 5 s/),
      expect.stringMatching(/^tools\/f\.py:5: get_bad_tool\(\): .*"execute"/),
    ]);
    expect(await output('before')).toBe(1);
    write({ 'tools/a.py': python('before', '2') });
    await registry.refresh();
    expect([await output('before'), await output('after')]).toEqual([2, 'x']);
  });

  it('follows new, changed, broken and deleted files', async () => {
    const counter = python('count', 'next(n)', 'import itertools\nn = itertools.count(1)');
    const { names, problems, output, write, registry, cwd } = await folder({
      'tools/a.py': python('a', '1'),
      'tools/count.py': counter,
    });
    const save = (files: Files): Promise<void> => {
      write(files);
      return registry.refresh();
    };
    await output('count');
    await save({ 'tools/a.py': 'def broken(:' });
    expect(problems()).toEqual([expect.stringContaining('last good version')]);
    expect([await output('a'), await output('count')]).toEqual([1, 2]);

    await save({ 'tools/new/b.py': python('b', '2'), 'tools/new/c.ts': typescript('c') });
    expect([await output('a'), await output('b'), await output('c', { n: 2 })]).toEqual([1, 2, 4]);
    await save({ 'tools/a.py': python('a', '3'), 'tools/new/c.ts': typescript('c', 'n * 30') });
    expect([await output('a'), await output('c', { n: 2 }), problems()]).toEqual([3, 60, []]);

    rmSync(join(cwd, 'tools/new'), { recursive: true });
    await registry.refresh();
    expect(names()).toEqual(['a', 'count']);
  });

  it('supplies core, unless the project has its own', async () => {
    const top =
      'from core.paths import get_display_path, resolve_repo_path\nfrom core.diffs import truncate_text';
    const tool = python(
      'find',
      '[get_display_path(resolve_repo_path("readme.md")), truncate_text("abc", 2)]',
      top,
    );
    const supplied = await folder({ 'tools/find.py': tool, 'docs/README.md': '' });
    expect(await supplied.output('find')).toEqual(['docs/README.md', ['ab', true]]);

    const paths = 'get_display_path = str.upper\nresolve_repo_path = str';
    const own = await folder({ 'tools/find.py': tool, 'core/paths.py': paths });
    expect(await own.output('find')).toEqual(['README.MD', ['ab', true]]);
  });

  it('tells a tool through core.interrupts that its call was cancelled', async () => {
    const { call, appears } = await folder({
      'tools/wait.py': `
        import time
        from core.interrupts import OperationInterrupted, raise_if_interrupted
        def wait(inputs):
            open(inputs["name"], "w").close()
            try:
                while True:
                    raise_if_interrupted()
                    time.sleep(0.01)
            except OperationInterrupted:
                open("interrupted", "w").close()
        def get_wait_tool(): return {"name": "wait", "execute": wait}`,
    });
    const controller = new AbortController();
    const calls = ['a', 'b'].map((name) => call('wait', { name }, { signal: controller.signal }));
    await Promise.all(['a', 'b'].map(appears));
    controller.abort();
    await appears('interrupted');
    expect((await Promise.all(calls)).map(({ error }) => error?.code)).toEqual(['cancelled', 'cancelled']);
  });
});

describe('loadTools', () => {
  it('gives one source for each path, whether file or folder', async () => {
    const cwd = folderWith({
      'tools/repo/one.py': python('one', 'WORD', 'from tools.web.words import WORD'),
      'tools/web/words.py': 'WORD = "hi"',
      'two.ts': typescript('two'),
      'more/three.ts': typescript('three'),
      'plain.py': 'def add(a, b): return a + b',
      'notes.txt': '',
      'plain.ts': 'export const one = 1;',
    });
    const paths = ['tools/repo/one.py', 'tools/repo', 'two.ts', 'more', 'plain.py', 'notes.txt', 'plain.ts'];
    const sources = await loadTools(paths, { cwd, cacheDir: join(cwd, '.cache') });
    expect(sources.map(({ label }) => label)).toEqual(paths);
    expect(sources.map(({ tools }) => tools.map((tool) => tool.__docCodePrompt?.sections.purpose))).toEqual([
      ['Does one'],
      ['Does one'],
      ['Does two'],
      ['Does three'],
      [],
      [],
      [],
    ]);
    expect(await sources[0]?.tools[0]?.execute({})).toBe('hi');
    expect(sources.flatMap(({ problems }) => problems)).toEqual([
      { source: 'plain.py', message: expect.stringContaining('--pytool plain.py') },
      { source: 'notes.txt', message: 'notes.txt: not a TypeScript, JavaScript or Python file.' },
      { source: 'plain.ts', message: expect.stringContaining('@doc-code-tool') },
    ]);
    await Promise.all(sources.map((source) => source.close?.()));
  });
});
