import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, folderWith, isRunning, type Project, pytool } from './python-project.ts';

const UNRULY = `
  import asyncio, ctypes, os, signal, subprocess, sys, time
  count = 0
  def _started():
      child = subprocess.Popen(["sleep", "600"])
      with open("started.tmp", "w") as file: file.write(f"{os.getpid()} {child.pid}")
      os.rename("started.tmp", "started")
  def tick():
      global count
      count += 1
      return count
  def leave(): sys.exit(2)
  async def leave_async(): sys.exit(2)
  def crash(): ctypes.string_at(0)
  def vanish(): os._exit(7)
  def spawn(): _started()
  def spin():
      while True: pass
  def sleep():
      _started()
      time.sleep(600)
  async def sleep_async():
      _started()
      await asyncio.sleep(600)
  def stuck():
      signal.signal(signal.SIGINT, signal.SIG_IGN)
      _started()
      sum(range(10**15))  # C code that never lets another thread run.
  def wait_for(file: str):
      while not os.path.exists(file): time.sleep(0.01)
      return count`;

const pidsIn = (text: string): number[] => text.split(' ').map(Number);

async function cancelled({ call, appears }: Project, name: string): Promise<number[]> {
  const controller = new AbortController();
  const record = call(name, {}, { signal: controller.signal });
  const pids = pidsIn(await appears('started'));
  controller.abort();
  expect((await record).error?.code).toBe('cancelled');
  return pids;
}

describe('the host', () => {
  it('survives sys.exit(), with its state', async () => {
    const { call, output } = await pytool(UNRULY);
    await output('tick');
    for (const name of ['leave', 'leave_async', 'leave_async']) {
      expect((await call(name)).error).toEqual({ code: 'tool_error', message: 'It called sys.exit(2).' });
    }
    expect(await output('tick')).toBe(2);
  });

  it.each([
    ['crash', 'SIGSEGV'],
    ['vanish', 'code 7'],
  ])('starts again after %s, and says that state was lost', async (name, how) => {
    const { call, output } = await pytool(UNRULY);
    await output('tick');
    const { error } = await call(name);
    expect(error).toEqual({ code: 'unavailable', message: expect.stringMatching(`${how}.*state was lost`) });
    expect((await Promise.all([output('tick'), output('tick')])).sort()).toEqual([1, 2]);
  });

  it('starts again after a time limit, tells the user and the model, and lets other calls finish', async () => {
    const { call, output, logs, write } = await pytool(UNRULY);
    await output('tick');
    const other = output('wait_for', { file: 'go' });
    expect((await call('spin', {}, { limits: { timeoutMs: 100 } })).error?.code).toBe('timeout');
    expect(logs.join()).toMatch(/spin ran out of time.*state was lost/);
    const next = await call('tick');
    expect(next.output).toBe(1);
    expect(JSON.stringify(next.content)).toContain('state was lost');
    expect((await call('tick')).content).toBeUndefined();
    write({ go: '' });
    expect(await other).toBe(1);
  });

  it('tries again at each call if a file does not load after a crash', async () => {
    const { call, output, write } = await pytool(`
      import os
      assert not os.path.exists("crashed") or os.path.exists("mended"), "not yet"
      def crash():
          open("crashed", "w").close()
          os._exit(1)
      def ping(): return "pong"`);
    await call('crash');
    expect((await call('ping')).error).toEqual({
      code: 'unavailable',
      message: expect.stringContaining('not yet'),
    });
    write({ mended: '' });
    expect(await output('ping')).toBe('pong');
  });

  it.each(['sleep', 'sleep_async'])('keeps its state when %s is cancelled', async (name) => {
    const project = await pytool(UNRULY);
    await project.output('tick');
    await cancelled(project, name);
    expect(await project.output('tick')).toBe(2);
  });

  it('is stopped, with its children, when a cancelled call goes on', async () => {
    const project = await pytool(UNRULY);
    await project.output('tick');
    const pids = await cancelled(project, 'stuck');
    expect(await project.output('tick')).toBe(1);
    await eventually(() => !pids.some(isRunning));
  });

  it('runs exit handlers on close, and leaves no process', async () => {
    const { output, registry, appears } = await pytool(`${UNRULY}
  import atexit
  atexit.register(lambda: open("goodbye", "w").close())`);
    await output('spawn');
    await registry.close();
    await appears('goodbye');
    const pids = pidsIn(await appears('started'));
    await eventually(() => !pids.some(isRunning));
  });

  it.each([
    ['ends by itself, with the host idle', 'spawn'],
    ['is killed, with the host stuck in C code', 'stuck'],
  ])('does not outlive a parent that %s', async (_, name) => {
    const cwd = folderWith({
      'tool.py': UNRULY,
      'parent.mjs': `
        import { loadPytool } from '${new URL('../dist/index.js', import.meta.url)}';
        import { ToolRegistry } from '${new URL('../../tools-generics/dist/index.js', import.meta.url)}';
        await new ToolRegistry([await loadPytool('tool.py')]).getTool('${name}').execute({});`,
    });
    const parent = spawn(process.execPath, ['parent.mjs'], { cwd, stdio: 'inherit' });
    onTestFinished(() => void parent.kill('SIGKILL'));
    const exited = once(parent, 'exit');
    const read = (): string => readFileSync(join(cwd, 'started'), 'utf8');
    await expect.poll(read, { timeout: 30_000 }).toBeTruthy();
    if (name === 'stuck') parent.kill('SIGKILL');
    expect(await exited).toEqual(name === 'stuck' ? [null, 'SIGKILL'] : [0, null]);
    await eventually(() => !pidsIn(read()).some(isRunning));
  });
});

describe('hot reload', () => {
  const version = (word: string): string => `
    import os, time
    from beside import MARK
    calls = []
    def say():
        calls.append(1)
        return f"${word}{MARK}{len(calls)}"
    def slow():
        while not os.path.exists("go"): time.sleep(0.01)
        return "${word}"
    def vanish(): os._exit(1)
    def pid(): return os.getpid()
    def lazy():
        import later
        return later.WORD`;
  const files = { 'beside.py': 'MARK = "!"', 'later.py': 'WORD = "a"' };

  it('follows saves of the file and of whatever it imports, but not a save that changes nothing', async () => {
    const { output, write, registry, source } = await pytool(version('a'), files);
    const { tools } = source;
    const after = async (saved: Record<string, string>, name = 'say'): Promise<unknown> => {
      write(saved);
      await registry.refresh();
      return output(name);
    };
    expect(await after({})).toBe('a!1');
    expect(await after({ 'tool.py': version('a') })).toBe('a!2');
    expect(await after({ 'tool.py': version('b') })).toBe('b!1');
    expect(await after({ 'beside.py': 'MARK = "?"' })).toBe('b?1');
    expect(await after({}, 'lazy')).toBe('a');
    expect(await after({ 'later.py': 'WORD = "b"' }, 'lazy')).toBe('b');
    expect(source.tools).toBe(tools);
  });

  it('lets a call in flight finish on the old version, and then ends that process', async () => {
    const { output, write, registry } = await pytool(version('a'), files);
    const pid = Number(await output('pid'));
    const slow = output('slow');
    await output('say');
    write({ 'tool.py': version('b') });
    await registry.refresh();
    expect(await output('say')).toBe('b!1');
    write({ go: '' });
    expect(await slow).toBe('a');
    await eventually(() => !isRunning(pid));
  });

  it('keeps the last good version after a broken save, even across a crash', async () => {
    const { call, output, write, registry, problems } = await pytool(version('a'), files);
    await output('say');
    write({ 'tool.py': 'def say(:' });
    await registry.refresh();
    expect(problems()).toEqual([expect.stringMatching(/^tool\.py:1: SyntaxError.*last good version/)]);
    expect(await output('say')).toBe('a!2');
    await call('vanish');
    await registry.refresh();
    expect(await output('say')).toBe('a!1');
    write({ 'tool.py': version('c') });
    await registry.refresh();
    expect([await output('say'), problems()]).toEqual(['c!1', []]);
  });

  it('loads once a missing module has arrived', async () => {
    const { output, write, registry, names } = await pytool(version('a'));
    expect(names()).toEqual([]);
    write(files);
    await registry.refresh();
    expect(await output('say')).toBe('a!1');
  });
});
