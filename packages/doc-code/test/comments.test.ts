import { extractToolMetadata, formatUsableTools, hasDocCodePrompt } from '@toolspan/tools-generics';
import { describe, expect, test } from 'vitest';
import { load } from './folder.ts';

const CORE =
  "import { DocCodeToolPrompt, DocTool, Tool, factoryTool, wrapMCPTool } from '@bitcode/tools-generics';";
const comment = (...lines: string[]) => `/**\n${lines.map((line) => ` * ${line}\n`).join('')} */`;
const marked = (...lines: string[]) => comment('@doc-code-tool', ...lines);

describe('the comment is the prompt', () => {
  test('sections join the description, and parameters are said once, in the schema', async () => {
    const { tool } = await load({
      'a.ts': `${marked(
        '@purpose Find parcels',
        '  that are overdue',
        '@capabilities filter by depot, oldest first',
        '@parameters depot: depot code, e.g: LDS, options: paging, options.limit: at most this many',
        '@output Parcels',
        '@bestFor audits; mail ops@example.com or @ops',
      )} export async function findOverdue(depot: string, options?: { limit?: number }) {}`,
    });
    const found = tool('find_overdue');
    expect(found.description).toBe(
      'Find parcels that are overdue\nCapabilities: filter by depot, oldest first\nOutput: Parcels\nBest for: audits; mail ops@example.com or @ops',
    );
    expect(found.inputSchema.properties).toMatchObject({
      depot: { description: 'depot code, e.g: LDS' },
      options: { description: 'paging', properties: { limit: { description: 'at most this many' } } },
    });
    expect(extractToolMetadata(found.tool)?.parameters).toMatch(/^depot: depot code/);
    expect(hasDocCodePrompt(found.tool.use)).toBe(true);
    expect(formatUsableTools([found.tool.use])).toMatch(/^## find_overdue\nPurpose: Find parcels/);
  });

  test('plain JSDoc, marks and examples', async () => {
    const { tool, problems } = await load({
      'a.ts': `${comment(
        'Deletes old rows. See {@link purge}.',
        '@doc-code-tool',
        '@name prune',
        '@title Prune rows',
        '@destructive',
        '@idempotent',
        '@param table - Which table',
        '@param days Age in days',
        '@minimum 1',
        '@returns How many went',
        '@example {"table": "logs", "days": 30}',
      )} export const f = (table: string, days: number, /** Only count. */ dry = false) => 0;`,
    });
    expect(problems()).toEqual([]);
    expect(tool('prune')).toMatchObject({
      description: 'Deletes old rows. See purge.\nOutput: How many went',
      annotations: { title: 'Prune rows', mutates: true, destructive: true, idempotent: true },
      examples: [{ table: 'logs', days: 30 }],
      inputSchema: {
        properties: {
          table: { description: 'Which table' },
          days: { description: 'Age in days', minimum: 1 },
          dry: { description: 'Only count.', default: false },
        },
      },
    });
  });

  test('parameters may be a list, or prose', async () => {
    const { tool, problems } = await load({
      'a.ts': `${marked('@parameters', '- a (string, required): first, really', '- b - second')}
        export const list = (input: { a: string; b: string }) => 0;
        ${marked('@parameters Any two words')} export const prose = (a: string, b: string) => 0;`,
    });
    expect(problems()).toEqual([]);
    expect(tool('list').inputSchema.properties).toMatchObject({
      a: { description: 'first, really' },
      b: { description: 'second' },
    });
    expect(tool('prose').description).toBe('Parameters: Any two words');
  });

  test.each([
    [
      '@parameters dept: code',
      'a.ts:3: warning: f: @parameters names "dept", which is not a parameter. Did you mean "depot"?',
    ],
    ['@minLength few', 'a.ts:3: warning: f: @minLength needs a number, not "few", so it is ignored.'],
  ])('%s is a warning', async (tag, message) => {
    const { names, problems } = await load({
      'a.ts': `${marked(tag)} export const f = (depot: string) => 0;`,
    });
    expect([names(), problems()]).toEqual([['f'], [message]]);
  });

  test('a mark on something that is no tool is a warning, and marks nothing else', async () => {
    const { names, problems } = await load({
      'a.ts': `${marked()} export class Plain {}\nexport function helper() {}`,
    });
    expect([names(), problems()]).toEqual([
      [],
      [expect.stringContaining('a.ts:2: warning: @doc-code-tool marks nothing')],
    ]);
  });
});

describe('@prompt and @review name values', () => {
  test.each([
    ['declared further down', '', "const P = new DocCodeToolPrompt().setPurpose('Counts');"],
    ['imported for the comment alone', "import { P } from './prompt';", ''],
    [
      'a subclass',
      '',
      "class P extends DocCodeToolPrompt { constructor() { super(); this.setPurpose('Counts'); } }",
    ],
  ])('a prompt that is %s', async (_, above, below) => {
    const { tool } = await load({
      'a.ts': `${CORE} ${above}
        ${marked('@prompt P')} export function count() {}
        ${marked('@prompt P')} export class TallyTool extends Tool<() => 1> { use = () => 1 as const; }
        export class AgainTool extends TallyTool {}
        ${below}`,
      'prompt.ts': `${CORE} export const P = new DocCodeToolPrompt().setPurpose('Counts');`,
    });
    expect(['count', 'tally', 'again'].map((name) => tool(name).description)).toEqual([
      'Counts',
      'Counts',
      'Counts',
    ]);
  });

  test('a name that is not in scope is an error', async () => {
    const { names, problems } = await load({ 'a.ts': `${marked('@prompt NOPE')} export function f() {}` });
    expect([names(), problems()]).toEqual([[], [expect.stringContaining('a.ts:3: f: @prompt names "NOPE"')]]);
  });

  test('the review is asked before the call', async () => {
    const { tool } = await load({
      'a.ts': `${marked('@review describe')} export const f = (path: string) => path;
        const describe = (input: { path: string }) => { throw new Error('reviewed ' + input.path); };`,
    });
    await expect(tool('f').execute({ path: 'p' }, { approve: () => ({ allowed: true }) })).rejects.toThrow(
      'reviewed p',
    );
  });
});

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
      'add.ts': `${comment('Adds.', '@param a The first', '@mutates')} export const add = (a: number, b: number) => a + b;`,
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

  test.each([false, true])('a decorator, with experimentalDecorators %s', async (experimentalDecorators) => {
    const { tool } = await load({
      'a.ts': `${CORE} @DocTool({ name: 'greet', purpose: 'Greets' })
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
