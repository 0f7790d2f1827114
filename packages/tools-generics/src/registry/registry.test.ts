import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { factoryTool, factoryToolsExecution, ToolRegistry } from '../index.ts';

const source = (label, kind, ...names) => ({
  label,
  kind,
  tools: names.map((name) => factoryTool(name, () => label)),
});
const names = (registry) => registry.list().map((tool) => tool.name);

describe('a registry', () => {
  it("gives a contested name to the user's files, then built-ins, then servers, and loses no tool", async () => {
    const registry = new ToolRegistry([
      source('docs', 'mcp', 'search'),
      source('web', 'mcp', 'search'),
      source('builtin', 'builtin', 'search'),
      source('./tools/my find.py', 'user', 'search'),
    ]);
    expect(names(registry)).toEqual(['search', 'builtin__search', 'docs__search', 'web__search']);
    expect(await registry.getTool('my_find__search').execute()).toBe('./tools/my find.py');
    expect(await registry.getTool('web__search').execute()).toBe('web');
    expect(registry.problems.map((problem) => problem.source)).toEqual(['builtin', 'docs', 'web']);
  });

  it('keeps names apart when sources share a name, or a tool looks qualified', () => {
    const registry = new ToolRegistry([source('a/x.py', 'user', 'f', 'x__f'), source('b/x.py', 'user', 'f')]);
    expect(names(registry)).toEqual(['f', 'x__f', 'x_3__f']);
  });

  it('reaches every tool by each of its names, whatever they are', () => {
    const name = fc.constantFrom('f', 'x__f', 'x_2__f', 'x_2', 'source__f', '__proto__', '\ud800', 'x__x__f');
    const label = fc.constantFrom('x', 'a/x.py', 'x_2', 'x__x', '', '/', 'é');
    const sources = fc.array(fc.tuple(label, fc.constantFrom('user', 'builtin', 'mcp'), fc.array(name)));
    const property = fc.property(sources, (given) => {
      const registry = new ToolRegistry(given.map(([label, kind, own]) => source(label, kind, ...own)));
      const tools = registry.list();
      expect(tools).toHaveLength(given.flatMap(([, , own]) => own).length);
      const reached = (tool) =>
        [tool.name, tool.qualifiedName].every((key) => registry.getTool(key) === tool);
      expect(tools.every(reached)).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });

  it('makes a problem of a tool that cannot be used, and keeps the others', () => {
    const mixed = source('mixed', 'user', 'good');
    mixed.tools.push(
      factoryTool('bad', () => 1, { inputSchema: 'text' }),
      {},
    );
    const registry = new ToolRegistry([mixed]);
    expect(names(registry)).toEqual(['good']);
    expect(registry.problems.map((problem) => problem.message)).toEqual([
      expect.stringContaining('"bad"'),
      expect.stringContaining('Not a tool'),
    ]);
  });

  it('says so when a source was not awaited', () => {
    expect(() => new ToolRegistry([Promise.resolve(source('s', 'user'))])).toThrow('Await it');
  });

  it('hides all but the named tools, until the restriction is lifted', () => {
    const registry = new ToolRegistry([source('s', 'user', 'a', 'b')]).restrictTo(['b']);
    expect([names(registry), registry.getTool('a'), registry.getTool('s__a')]).toEqual([
      ['b'],
      undefined,
      undefined,
    ]);
    expect(names(registry.restrictTo('s__a'))).toEqual(['a']);
    expect(names(registry.restrictTo())).toEqual(['a', 'b']);
  });

  it('follows its sources, and keeps the identity of what did not change', async () => {
    const changing = source('s', 'user', 'a');
    const registry = new ToolRegistry([changing]);
    const listener = vi.fn();
    registry.subscribe(listener);
    const [first] = registry.list();
    await registry.refresh();
    expect(listener).not.toHaveBeenCalled();
    changing.tools = [...changing.tools, factoryTool('b', () => 1)];
    await registry.refresh();
    expect(listener).toHaveBeenCalledOnce();
    expect(registry.list()[0]).toBe(first);
  });

  it('outlives a source that fails to refresh or close', async () => {
    const fail = () => Promise.reject(new Error('gone'));
    const close = vi.fn();
    const registry = new ToolRegistry([
      { label: 'bad', tools: [], refresh: fail, close: fail },
      { label: 'ok', tools: [], close },
    ]);
    await registry.refresh();
    await registry.close();
    expect(registry.problems).toEqual([{ source: 'bad', message: 'gone' }]);
    expect(close).toHaveBeenCalled();
  });

  it("rejects a failed execute with the record's code", async () => {
    const tool = factoryTool('f', () => 1, { inputSchema: { type: 'object', required: ['a'] } });
    await expect(new ToolRegistry([tool]).getTool('f').execute({})).rejects.toMatchObject({
      code: 'invalid_input',
    });
  });

  it('turns useTools into usedTools', async () => {
    const execute = factoryToolsExecution(new ToolRegistry().registerFunction('add', (a, b) => a + b));
    const useTools = [
      { name: 'add', input: { a: 1, b: 2 } },
      { tool: 'add', parameters: { a: 2, b: 2 } },
      null,
    ];
    const usedTools = [{ tool: 'add', output: 3 }, { output: 4 }, { error: { code: 'unknown_tool' } }];
    expect(await execute(useTools)).toMatchObject(usedTools);
    expect(await execute({ useTools, note: 'kept' })).toMatchObject({ usedTools, note: 'kept' });
  });
});

it('refuses a function whose types and comment were never read', () => {
  function bookRoom() {}
  expect(() => new ToolRegistry([bookRoom])).toThrow(/bookRoom is not a tool.*toolspan-doc-code/);
  const registry = new ToolRegistry([{ label: 'rooms', tools: [bookRoom] }]);
  expect([registry.list(), registry.problems.length]).toEqual([[], 1]);
});
