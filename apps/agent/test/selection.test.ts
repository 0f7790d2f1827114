import { describe, expect, it } from 'vitest';
import { sandboxWithModel } from './command.ts';

const chores = Array.from({ length: 149 }, (_, at) => `def chore_${at}():\n    "Does chore ${at}."\n`);
const files = {
  'many.py': `${chores.join('')}def refund(order: int):\n    "Returns money to a customer."\n    return order\n`,
  'one.py': 'def double(n: int):\n    "Doubles a number."\n    return n * 2\n',
  'total.json':
    '\ufeff{ // a sum\r\n"title": "a//b,}", "type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"],}',
};
const ONE = ['--only', '--pytool', 'one.py'];
const MANY = ['--only', '--pytool', 'many.py', '--json', '-p', 'Help.'];
const USE = '{"useTools": [{"name": "double", "input": {"n": 4}, "reason": "Asked."}]}';
const ANSWER = '{"answer": "It is 8."}';

describe('tool search', () => {
  it('finds and calls the 150th tool on Chat Completions', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.script(
      { calls: [{ name: 'search_tools', input: { query: 'give money back' } }] },
      { calls: [{ name: 'refund', input: { order: 7 } }] },
      'Done.',
    );
    const { usedTools } = (await run(MANY)).json();
    expect(usedTools.map(({ output }) => output)).toEqual([
      [{ name: 'refund', description: 'Returns money to a customer.' }],
      7,
    ]);
    const [first, second] = server.requests.map(({ tools }) => tools.map(({ name }) => name));
    expect(second).toEqual([...first, 'refund']);
  });

  it('follows --tool-budget', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.always('Done.');
    for (const budget of ['0', '400']) await run([...MANY, '-m', 'anthropic:test', '--tool-budget', budget]);
    expect(server.requests[0].tools).toHaveLength(150);
    expect(server.requests[1].tools.length).toBeLessThan(20);
  });

  it('goes on by keywords when the runtime for embeddings is not installed', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.script('Done.');
    const { code, stderr } = await run([...MANY, '--ranker', 'embeddings']);
    expect([code, stderr]).toEqual([0, expect.stringContaining('npm install --prefix')]);
  });
});

describe('structured selection', () => {
  it.each(['openai', 'openai-chat', 'anthropic'])('works on %s, and resumes natively', async (provider) => {
    const { server, run } = await sandboxWithModel(files);
    server.script(`Sure:\n\`\`\`json\n${USE}\n\`\`\``, ANSWER, 'Bye.');
    const flags = [...ONE, '-m', `${provider}:test`];
    expect(await run([...flags, '--selection', 'structured', '-p', 'Double 4.'])).toMatchObject({
      code: 0,
      stdout: 'It is 8.\n',
    });
    expect(await run([...flags, '--resume', '-p', 'Thanks.'])).toMatchObject({ code: 0, stdout: 'Bye.\n' });
    expect(server.requests.map(({ tools, refused }) => refused ?? tools.length)).toEqual([0, 0, 1]);
    expect(server.requests[2].results).toEqual(['8']);
  });

  it('takes over when the server refuses tools, and says so', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.script({ status: 400, message: 'gemma does not support tools' }, USE, ANSWER);
    const { stdout, stderr } = await run([...ONE, '-p', 'Double 4.']);
    expect([stdout, stderr]).toEqual([
      'It is 8.\n',
      expect.stringContaining('switched to structured selection'),
    ]);
  });

  it("shows PTRR's steps", async () => {
    const { server, run } = await sandboxWithModel(files);
    server.script('Use double.', 'Sound.', '{"plan": ["double 4"]}', USE, 'That is all.', ANSWER);
    const { stdout, stderr } = await run([...ONE, '--strategy', 'ptrr', '-p', 'Double 4.']);
    expect([stdout, stderr]).toEqual(['It is 8.\n', expect.stringMatching(/plan.*try.*double.*refine/s)]);
  });
});

describe('--output-schema', () => {
  it('prints only the answer that passed', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.script('Eight.', '{"total": 8}', '{"total": 9}');
    const flags = ['--only', '--output-schema', 'total.json', '-p', 'Count.'];
    expect((await run(flags)).stdout).toBe('{"total":8}\n');
    expect((await run([...flags, '--json'])).json().output).toEqual({ total: 9 });
  });

  it('fails a run whose answers never pass', async () => {
    const { server, run } = await sandboxWithModel(files);
    server.always('Eight.');
    const { code, json } = await run([
      '--only',
      '--output-schema',
      '{"type": "array"}',
      '--json',
      '-p',
      'Count.',
    ]);
    expect([code, json().error.code]).toEqual([1, 'invalid_output']);
  });

  it.each([
    ['gone.json', 'gone.json: there is no such file'],
    ['one.py', 'one.py is not a JSON Schema'],
    ['{"type": "text"}', 'the type "text"'],
    ['{"total": 8}', 'it would check nothing'],
    ['{"name": "total", "schema": {"type": "object"}}', 'what stands under "schema"'],
  ])('refuses %s before any request', async (schema, message) => {
    const { server, run } = await sandboxWithModel(files);
    const { code, stderr } = await run(['--only', '--output-schema', schema, '-p', 'Count.']);
    expect([code, stderr, server.requests]).toEqual([2, expect.stringContaining(message), []]);
  });
});
