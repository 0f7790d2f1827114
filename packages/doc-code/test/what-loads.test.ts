import { describe, expect, test } from 'vitest';
import { load } from './folder.ts';

const CORE = "import { DocTool, Tool, factoryTool, wrapMCPTool } from '@bitcode/tools-generics';";
const marked = (text = '') => `/** ${text}\n@doc-code-tool */`;

describe('what loads', () => {
  test('marked functions and exported tools, and no helpers', async () => {
    const { names, problems } = await load({
      'a.ts': `${CORE}
        export function helper() {}
        export const settings = { a: 1 };
        export abstract class BaseTool extends Tool {}
        class PrivateTool extends Tool { use = helper; }
        ${marked()} function unexported() {}
        export const explicit = wrapMCPTool({ name: 'explicit', handler: () => 1 });
        export const several = [factoryTool('listed', helper)];
        export { other } from './b';`,
      'b.ts': `${marked()} export function other() {} ${marked()} export function notThis() {}`,
    });
    expect([names().sort(), problems()]).toEqual([['explicit', 'listed', 'other', 'unexported'], []]);
  });

  test('tools in a namespace, an object or a re-exported module', async () => {
    const { names } = await load({
      'a.ts': `${CORE} export * as more from './b';
        export namespace geo { ${marked()} export function near() {} }
        export const table = { ${marked()} add: () => 1, made: wrapMCPTool({ name: 'made', handler: () => 1 }) };`,
      'b.ts': `${marked()} export function other() {}`,
    });
    expect(names().sort()).toEqual(['add', 'made', 'near', 'other']);
  });

  test('other exports are left alone: proxies that throw or have everything, and getters', async () => {
    const { names, problems, call } = await load({
      'a.ts': `export const env = new Proxy({}, { get() { throw new Error('DATABASE_URL is not set'); } });
        export const client = new Proxy(() => {}, { get: () => client });
        let started = false;
        export default { get db() { started = true; return 1; } };
        ${marked()} export const f = () => started;`,
    });
    expect([names(), problems(), await call('f')]).toEqual([['f'], [], false]);
  });

  test.each([
    "export const tools = [factoryTool('f', use)];",
    "export const f = factoryTool('f', use) satisfies Tool;",
    "export const one = 1, f = factoryTool('f', use);",
    'export default new (class FTool extends Tool { use = use })();',
  ])('%s has its types', async (statement) => {
    const { tool } = await load({ 'a.ts': `${CORE} const use = (n: number) => n; ${statement}` });
    expect(tool('f').inputSchema.properties).toEqual({ n: { type: 'number' } });
  });

  test('a function, its class and an instance of that class are one tool', async () => {
    const { names, problems } = await load({
      'a.ts': `${CORE} ${marked('Finds.')} export function findOverdue(depot: string) {}
        export class FindOverdueTool extends Tool<typeof findOverdue> { use = findOverdue; }
        export const instance = new FindOverdueTool();
        export default instance;`,
    });
    expect([names(), problems()]).toEqual([['find_overdue'], []]);
  });

  test('a class takes its schema and missing words from the function that it uses', async () => {
    const { tool } = await load({
      'a.ts': `${CORE} import { add } from './add';
        export class SumTool extends Tool<typeof add> { use = add; }
        ${marked('@purpose Doubles')} export class TwiceTool extends Tool { base = 2; use = (n: number) => n * this.base; }`,
      'add.ts': `/** Adds. @param a The first @mutates */ export const add = (a: number, b: number) => a + b;`,
    });
    expect(tool('sum')).toMatchObject({
      description: 'Adds.',
      annotations: { mutates: true },
      inputSchema: { properties: { a: { description: 'The first' } } },
    });
    expect([await tool('sum').execute({ a: 1, b: 2 }), await tool('twice').execute({ n: 4 })]).toEqual([
      3, 8,
    ]);
  });

  test('factoryTool gets the types of its function, under what it was given', async () => {
    const { tool, names } = await load({
      'a.ts': `${CORE} export const add = (input: { a: number }) => input.a + 1;
        export const typed = factoryTool('typed', add, { description: 'Given' });
        export const own = factoryTool('own', add, { inputSchema: { type: 'object' } });
        ${marked('@purpose From the comment')} export const wrapped = wrapMCPTool({ name: 'w', handler: () => 1 });`,
    });
    expect(names().sort()).toEqual(['own', 'typed', 'w']);
    expect(tool('typed')).toMatchObject({ description: 'Given', inputSchema: { required: ['a'] } });
    expect(tool('own').inputSchema).toEqual({ type: 'object' });
    expect(tool('w').description).toBe('From the comment');
    expect([await tool('typed').execute({ a: 1 }), await tool('own').execute({ a: 2 })]).toEqual([2, 3]);
  });

  test('factoryTool may be imported under another name', async () => {
    const { tool } = await load({
      'a.ts': `import { factoryTool as make } from '@toolspan/tools-generics';
        export const top = make('top', (a: number) => a);
        function build() { return make('inner', (a: number) => a); }
        export const built = build();`,
    });
    for (const name of ['top', 'inner'])
      expect(tool(name).inputSchema.properties).toEqual({ a: { type: 'number' } });
  });

  test.each([false, true])('a decorator, with experimentalDecorators %s', async (experimentalDecorators) => {
    const { tool } = await load({
      'a.ts': `${CORE} ${marked()} @DocTool({ name: 'greet', purpose: 'Greets' })
        export class HelloTool extends Tool { use = (who: string) => 'Hi ' + who; }`,
      'tsconfig.json': JSON.stringify({ compilerOptions: { experimentalDecorators } }),
    });
    expect(tool('greet')).toMatchObject({ description: 'Greets', inputSchema: { required: ['who'] } });
  });

  test('a comment above the imports belongs to the tool below', async () => {
    const { tool, names } = await load({
      'a.ts': `${marked('@purpose Waves')}\n\n${CORE}\nexport function helper() {}
        export class WaveTool extends Tool<typeof helper> { use = helper; }`,
    });
    expect([names(), tool('wave').description]).toEqual([['wave'], 'Waves']);
  });

  test.each([
    'export default async function (n: number) { return n; }',
    'export default (n: number) => n',
    'export default class extends Tool { use = (n: number) => n; }',
    'export = (n: number) => n;',
  ])('%s is named after its file', async (declaration) => {
    const { call } = await load({ 'echo-back.ts': `${CORE}\n${marked()} ${declaration}` });
    expect(await call('echo_back', { n: 1 })).toBe(1);
  });

  test('a tool may be made inside a function, around its arguments', async () => {
    const { call } = await load({
      'a.ts': `function make(step: number) { return [next]; ${marked()} function next(n: number) { return n + step; } }
        export default make(5);`,
    });
    expect(await call('next', { n: 1 })).toBe(6);
  });

  test('a class that needs arguments says so', async () => {
    const { problems } = await load({
      'a.ts': `${CORE}\nexport class DbTool extends Tool { use = () => 1; constructor(db: { open(): void }) { super(); db.open(); } }`,
    });
    expect(problems()).toEqual([
      expect.stringMatching(/^a\.ts:2: the class DbTool cannot be built .* Export an instance/),
    ]);
  });
});
