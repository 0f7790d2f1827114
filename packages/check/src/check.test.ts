import { readFileSync } from 'node:fs';
import { type Skill, wrapMCPTool } from '@toolspan/tools-generics';
import { describe, expect, it } from 'vitest';
import { checkSkills, checkTools, parseSnapshot, snapshotOf } from './index.ts';

const depot = { type: 'string', description: 'Three-letter depot code' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const tool = (changes = {}) =>
  wrapMCPTool({
    name: 'find_overdue',
    description: 'Find the parcels of a depot that are past their due date.',
    inputSchema: object({ depot }, { required: ['depot'], additionalProperties: false }),
    handler: () => [],
    ...changes,
  });
const found = async (tools, options?) =>
  (await checkTools(tools, options)).problems.map(({ severity, rule }) => `${severity} ${rule}`);

describe('rules for tools', () => {
  it('has nothing to say of a well-documented tool, but gives its cost', async () => {
    const report = await checkTools([tool({ examples: [{ depot: 'LDS' }] })]);
    expect(report.problems).toEqual([]);
    expect(report.tools).toMatchObject([{ name: 'find_overdue', tokens: 65 }]);
  });

  it.each([
    [{ description: ' ' }, ['error missing-description']],
    [{ description: 'Finds overdue stuff.' }, ['warning vague-description']],
    [{ description: 'TODO: write this properly later' }, ['warning vague-description']],
    [{ description: '查找仓库里已经逾期的包裹' }, []],
    [{ inputSchema: object({ depot: { type: 'string' } }) }, ['warning undocumented-parameter']],
    [{ inputSchema: object({ order: { enum: ['oldest', 'newest'] }, where: object({ depot }) }) }, []],
    [{ examples: [{ depot: 7 }] }, ['error invalid-example']],
    [
      { inputSchema: object({ depot }, { required: ['code'] }) },
      ['warning unlisted-required', 'info provider-change'],
    ],
    [{ name: 'parcels.find' }, ['warning wire-name']],
    [{ description: 'Find late parcels. '.repeat(300) }, ['warning token-cost']],
    [{ inputSchema: object({ depot: { ...depot, $ref: '#/$defs/Lost' } }) }, ['error provider-refusal']],
  ])('judges case %# as the rules say', async (changes, expected) => {
    expect(await found([tool(changes)])).toEqual(expected);
  });

  it('tells what a provider loses of a schema', async () => {
    const oneOf = [object({ depot }, { required: ['depot'] }), object({ id: depot }, { required: ['id'] })];
    const { problems } = await checkTools([tool({ inputSchema: { oneOf } })]);
    expect(problems).toMatchObject([
      { rule: 'provider-change', message: expect.stringContaining('anthropic') },
    ]);
  });

  it('reports a conflict once, and tools that are nearly one', async () => {
    const sources = ['a.ts', 'b.ts'].map((label) => ({ label, tools: [tool()] }));
    expect(await found(sources)).toEqual(['warning name-conflict']);
    expect(await found([tool(), tool({ name: 'late_parcels' })])).toEqual(['warning near-duplicate']);
  });

  it("gives a loader's problems a severity, a place and a fix", async () => {
    const problems = ['a.py:3: cannot import "httpx". Install it.', 'a.ts:9: warning: x has no type.'].map(
      (message) => ({ source: 'tools', message }),
    );
    expect((await checkTools([{ label: 'tools', tools: [], problems }])).problems).toMatchObject([
      { severity: 'error', file: 'a.py', line: 3, message: 'cannot import "httpx".', fix: 'Install it.' },
      { severity: 'warning', file: 'a.ts', line: 9 },
    ]);
  });
});

describe('rules for skills', () => {
  const skill = {
    name: 'notes',
    description: 'Write release notes.',
    folder: import.meta.dirname,
    file: 'SKILL.md',
    userOnly: false,
  };
  it.each<[Partial<Skill>, string[]]>([
    [{ frontMatter: { 'argument-hint': 'x' }, body: 'See [this](index.ts), not `[x](y.md)`.' }, []],
    [{ leniencies: [{ rule: 'invalid-yaml', message: 'Bad.' }] }, ['warning skill-invalid-yaml']],
    [{ leniencies: [{ rule: 'name-format', message: 'Bad.' }] }, ['error skill-name-format']],
    [{ frontMatter: { allowed_tools: 'x', metadata: 'x' } }, ['error skill-field', 'warning skill-field']],
    [{ body: 'See [this](missing.md).' }, ['warning skill-link']],
    [{ body: '' }, ['warning skill-body']],
  ])('judges %j', (changes, expected) => {
    const findings = checkSkills([{ ...skill, frontMatter: {}, body: 'Go.', leniencies: [], ...changes }]);
    expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(expected);
  });
});

describe('snapshots', () => {
  async function breaks(before, after) {
    const snapshot = parseSnapshot(JSON.stringify(snapshotOf([tool(before)])));
    const { problems } = await checkTools([tool(after)], { snapshot });
    return problems.filter(({ rule }) => rule === 'breaking-change').map(({ message }) => message);
  }
  const number = { type: 'number' };
  const tree = (leaf) => object({ leaf, child: { $ref: '#' } });

  it.each([
    [object({ n: number }), object({ n: number }, { required: ['n'] }), 'input.n is now required.'],
    [object({ n: number }), object({}), 'input.n is gone.'],
    [
      object({ n: number }),
      object({ n: { type: 'integer' } }),
      'The type of input.n changed from number to integer.',
    ],
    [object({ n: { enum: ['a', 'b'] } }), object({ n: { enum: ['a'] } }), 'input.n no longer takes "b".'],
    [
      object({ n: number }),
      object({ n: { ...number, maximum: 5 } }),
      'The maximum of input.n changed from none to 5.',
    ],
    [
      tree({ type: ['number', 'null'] }),
      tree(number),
      'The type of input.leaf changed from number or null to number.',
    ],
  ])('finds that %j may not become %j', async (old, now, message) => {
    expect(await breaks({ inputSchema: old }, { inputSchema: now })).toContain(message);
    expect(await breaks({ inputSchema: old }, { inputSchema: old })).toEqual([]);
  });

  it('lets an input take more', async () => {
    const old = object({ n: { type: 'integer', minimum: 1 }, k: { enum: ['a'] } }, { required: ['n'] });
    const now = object({ n: { anyOf: [number, { type: 'null' }] }, k: { type: 'string' }, extra: number });
    expect(await breaks({ inputSchema: old }, { inputSchema: now })).toEqual([]);
  });

  it('lets an output gain a field, but not lose one', async () => {
    const [small, large] = [object({ n: number }), object({ n: number, m: number })];
    expect(await breaks({ outputSchema: small }, { outputSchema: large })).toEqual([]);
    expect(await breaks({ outputSchema: large }, { outputSchema: small })).toEqual(['output.m is gone.']);
  });

  it('opens version 1, and refuses what it cannot read', async () => {
    const text = readFileSync(new URL('snapshot/fixtures/version-1.json', import.meta.url), 'utf8');
    const { problems } = await checkTools([tool({ name: 'find_overdues' })], {
      snapshot: parseSnapshot(text),
    });
    expect(problems).toMatchObject([{ tool: 'find_overdue', message: expect.stringContaining('renamed') }]);
    expect(() => parseSnapshot(text.replace('"version": 1', '"version": 2'))).toThrow('Upgrade');
    expect(() => parseSnapshot(text.replace('inputSchema', 'x'))).toThrow('damaged');
    expect(() => parseSnapshot('[]')).toThrow('not a snapshot');
  });
});
