import { describe, expect, it } from 'vitest';
import { pytool } from './python-project.ts';

describe('the Python host', () => {
  it('refuses a result at its limit, however the result goes on, and keeps its state', async () => {
    const code = `
      import itertools
      calls = itertools.count()
      def fits(): return "é" * 49_999
      def text(): return "é" * 50_000
      def endless(): return ({"id": n} for n in itertools.count())
      async def endless_async():
          while True: yield "more"
      def tick(): return next(calls)`;
    const { call, output } = await pytool(code, {}, { maxResultBytes: 100_000 });
    await output('tick');
    expect(await output('fits')).toHaveLength(49_999);
    for (const name of ['text', 'endless', 'endless_async']) {
      expect((await call(name)).error).toEqual({
        code: 'tool_error',
        message: 'The result is larger than the limit of 100000 bytes. Pass less data at a time.',
      });
    }
    expect(await output('tick')).toBe(1);
  });

  it('shows only the start of a flood of prints, or of a huge error', async () => {
    const { call, logs } = await pytool(`
      def flood():
          for _ in range(1000): print("x" * 10_000)
      def fail(): raise ValueError("x" * 10_000_000)`);
    expect((await call('flood')).error).toBeUndefined();
    expect(logs.at(-1)).toMatch(/x\n\[The rest of what it prints is not shown\.\]$/);
    expect((await call('fail')).error?.message.length).toBeLessThan(3000);
    expect(logs.join().length).toBeLessThan(1_100_000);
  });

  it('is started again after a tool writes to its channel by number', async () => {
    const { call, output } = await pytool(`
      import gc, os, time
      def scribble():
          [channel] = [each for each in gc.get_objects() if type(each).__name__ == "Channel"]
          os.write(channel._outgoing, b"null\\n")
          time.sleep(600)
      def ping(): return "pong"`);
    expect((await call('scribble')).error).toEqual({
      code: 'unavailable',
      message: expect.stringContaining('a file descriptor that toolspan owns'),
    });
    expect(await output('ping')).toBe('pong');
  });
});
