import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EXAMPLES, sandbox } from './command.ts';

const PARCELS = `import { Tool } from '@bitcode/tools-generics';
import { z } from 'zod';

const Paging = z.object({ limit: z.number().optional() });

/**
 * @doc-code-tool
 * @purpose Find parcels that are overdue
 * @parameters depot: three-letter depot code, options: paging
 */
export async function findOverdue(depot: string, options?: z.infer<typeof Paging>) {
  return [depot, depot].slice(0, Paging.parse(options ?? {}).limit);
}

export class CountTool extends Tool { use = (words: string[]) => words.length; }
`;

test('a file in an empty folder is listed and called, and nothing is written beside it', async () => {
  const { run, cwd } = sandbox({ 'parcels.ts': PARCELS });
  const { tools, problems } = (await run(['list', '--only', '--json', '--tools', 'parcels.ts'])).json();
  expect(problems).toEqual([]);
  expect(tools.map(({ name }) => name).sort()).toEqual(['count', 'find_overdue']);
  expect(tools.find(({ name }) => name === 'find_overdue')).toMatchObject({
    description: 'Find parcels that are overdue',
    source: 'parcels.ts',
    inputSchema: {
      required: ['depot'],
      properties: { options: { properties: { limit: { type: 'number' } } } },
    },
  });

  const call = (input) => run(['call', 'find_overdue', JSON.stringify(input), '--tools', 'parcels.ts']);
  expect((await call({ depot: 'LDS', options: { limit: 1 } })).json().output).toEqual(['LDS']);
  expect((await call({ depot: 'LDS', options: { limt: 1 } })).json().error.code).toBe('invalid_input');
  expect(readdirSync(cwd)).toEqual(['parcels.ts']);
});

test('bad files are problems with their lines, the rest load, and what they print stays out of the JSON', async () => {
  const { run } = sandbox({
    'tools/good.ts': "console.log('loading');\n/** @doc-code-tool */ export const good = () => 1;",
    'tools/syntax.ts': '\nexport function (',
    'tools/throws.js': "\n\nthrow new Error('boom');",
    'tools/types.ts': '/** @doc-code-tool */\nexport function each(visit: () => void) {}',
  });
  const listed = await run(['list', '--only', '--json', '--tools', 'tools']);
  expect(listed.code).toBe(0);
  expect(listed.json().tools.map(({ name }) => name)).toEqual(['good']);
  expect(listed.json().problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('syntax.ts:2: syntax error'),
    expect.stringContaining('throws.js:3: failed while loading: boom'),
    expect.stringContaining('types.ts:2: each: parameter "visit" is a function'),
  ]);
});

test('the examples work', async () => {
  const { run } = sandbox();
  const flags = ['--only', '--tools', join(EXAMPLES, 'typescript')];
  const call = async (name, input) => (await run(['call', name, JSON.stringify(input), ...flags])).json();
  const { tools, problems } = (await run(['list', '--json', ...flags])).json();
  expect([tools.length, problems]).toEqual([5, []]);

  const calendar = { holidays: ['2026-04-03'] };
  expect(await call('add_workdays', { from: '2026-04-02', days: 2, calendar })).toMatchObject({
    output: { date: '2026-04-07', weekday: 'tue' },
  });
  expect(await call('count_workdays', { first: '2026-04-01', last: '2026-04-30', calendar })).toMatchObject({
    output: 21,
  });
  expect(await call('edit_checklist', { action: 'add', text: 'Pack' })).toMatchObject({
    output: { id: 1, text: 'Pack' },
  });
  expect(await call('edit_checklist', { action: 'tick', id: 9 })).toMatchObject({
    error: { code: 'tool_error' },
  });
  expect(await call('read_checklist', {})).toMatchObject({ output: [] });

  const server = createServer((request, response) =>
    response.writeHead(request.url === '/here' ? 200 : 404).end(),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const urls = ['here', 'gone'].map((path) => `http://127.0.0.1:${server.address().port}/${path}`);
  expect(await call('check_links', { urls })).toMatchObject({
    output: [{ ok: true }, { ok: false, status: 404 }],
  });
}, 180_000);
