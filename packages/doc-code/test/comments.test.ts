import { extractToolMetadata, formatUsableTools, hasDocCodePrompt } from '@toolspan/tools-generics';
import { describe, expect, test } from 'vitest';
import { load } from './folder.ts';

const CORE = "import { DocCodeToolPrompt, Tool } from '@bitcode/tools-generics';";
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

  test.each([
    ['a summary below the mark', marked('Greets a guest.'), 'Greets a guest.'],
    ['a summary below other marks', marked('@name f', 'Greets', '@readOnly', 'Twice'), 'Greets\nTwice'],
    ['line comments', '// Greets\n  // a guest.\n  // @doc-code-tool\n', 'Greets a guest.'],
    [
      'tags named in prose',
      comment('Puts @name in, and @ignore too', '@doc-code-tool'),
      'Puts @name in, and @ignore too',
    ],
    [
      'code, with its indentation and its @ signs',
      marked('@example', '```py', '@name', 'def g():', '    pass', '```'),
      'Example: ```py\n@name\ndef g():\n    pass\n```',
    ],
  ])('%s', async (_, text, description) => {
    const { tool } = await load({ 'a.ts': `${text} export function f() {}` });
    expect(tool('f').description).toBe(description);
  });

  test('a parameter may have a name in any script, and follow a stray bracket', async () => {
    const { tool } = await load({
      'a.ts': `${marked('@parameters a: as in 1) or 2), größe: Size')} export function f(a: 1, größe: 1) {}`,
    });
    expect(tool('f').inputSchema.properties).toMatchObject({ größe: { description: 'Size' } });
  });

  test.each<[string, string, object]>([
    ['@default 5 - a good start', 'number', { default: 5 }],
    ['@default 5 minutes', 'string', { default: '5 minutes' }],
    ["@default ['a', 'b']", 'string[]', { default: ['a', 'b'] }],
    ['@default `"a"`', "'a' | 'b'", { default: 'a' }],
    ['@default Infinity', 'number', { description: 'Default: Infinity' }],
    ['@default 1e999', 'number', { description: 'Default: 1e999' }],
    ['@default Size.Small', "'s' | 'l'", { description: 'Default: Size.Small' }],
    ['@maximum 10_000', 'number', { maximum: 10_000 }],
    ['@pattern /^a+$/u', 'string', { pattern: '^a+$' }],
    ['@maxLength 2', 'string[] | null', { anyOf: [{ items: { maxLength: 2 } }, { type: 'null' }] }],
  ])('%s on %s', async (tag, type, schema) => {
    const { tool } = await load({ 'a.ts': `${marked()} export function f(/** ${tag} */ a: ${type}) {}` });
    expect(tool('f').inputSchema.properties).toMatchObject({ a: schema });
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
    ['@minLength -1', 'a.ts:3: warning: f: @minLength needs a count, not "-1", so it is ignored.'],
    ['@min 1', 'a.ts:3: warning: f: @min is only for numbers, so it is ignored.'],
    [
      '@pattern /a/i',
      'a.ts:3: warning: f: @pattern needs a regular expression with no flags, not "/a/i", so it is ignored.',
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

  test('a remark may follow the name', async () => {
    const { tool } = await load({
      'a.ts': `${CORE} const THE_PROMPT = new DocCodeToolPrompt().setPurpose('Counts');
        ${marked('@prompt THE_PROMPT - shared with the rest')} export function count() {}`,
    });
    expect(tool('count').description).toBe('Counts');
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
