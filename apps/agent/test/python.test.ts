import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES, sandbox, sandboxWithModel } from './command.ts';

const conversation = ['--only', '--pytool', join(EXAMPLES, 'python/conversation.py')];
const calling = (name: string, input: object) => ({ calls: [{ name, input }] });

test.each(['openai:test', 'openai-chat:test', 'anthropic:test'])(
  'the example pytool rewrites the system prompt and the history, and %s takes the request',
  async (model) => {
    const { run, server } = await sandboxWithModel();
    server.script(
      calling('remember', { fact: 'Likes tea.' }),
      calling('start_over', { summary: 'We spoke of drinks.' }),
      'Done.',
    );
    const result = await run([...conversation, '-m', model, '-s', 'Help.', '-p', 'A long story']);
    expect(result).toMatchObject({ code: 0, stdout: 'Done.\n' });
    const [first, , last] = server.requests;
    expect(first.system).toMatch(/^Help\.\nWhen the user states/);
    expect(last.system).toBe(`${first.system}\n- Likes tea.`);
    expect(last.messages[0].text).toContain('So far: We spoke of drinks.');
    expect(JSON.stringify(last.messages)).not.toContain('A long story');
  },
);

test('the example pytool runs sub-agents from threads, in a run and under `call`', async () => {
  const { run, server } = await sandboxWithModel();
  const input = { question: 'Tea?', roles: ['a cook', 'a doctor'] };
  const answers = { 'a cook': 'You are a cook', 'a doctor': 'You are a doctor' };
  server.script(calling('ask_panel', input));
  server.always(({ system }) => system.split('.')[0]);
  const { usedTools } = (await run([...conversation, '--json', '-s', 'Help.', '-p', 'Ask'])).json();
  expect(usedTools).toMatchObject([{ tool: 'ask_panel', output: answers }]);
  const called = await run([
    'call',
    ...conversation,
    '-m',
    'openai-chat:test',
    'ask_panel',
    JSON.stringify(input),
  ]);
  expect(called.json().output).toEqual(answers);
});

test('the example function takes dates and gives one', async () => {
  const input = JSON.stringify({ start: '2030-01-04', days: 1, holidays: ['2030-01-07'] });
  const result = await sandbox().run([
    'call',
    '--pytool',
    join(EXAMPLES, 'python/dates.py'),
    'add_working_days',
    input,
  ]);
  expect(result.json().output).toBe('2030-01-08');
});

test('the example folder serves Python and TypeScript in one step', async () => {
  const { run, server } = await sandboxWithModel({ 'docs/Notes.txt': 'tea\n' });
  const calls = [
    { name: 'preview_replace', input: { path: 'notes.txt', old: 'tea', new: 'milk' } },
    { name: 'count_words', input: { text: 'Two words' } },
  ];
  server.script({ calls }, 'Done.');
  const result = await run(['--only', '--tools', join(EXAMPLES, 'tool-folder/tools'), '--json', '-p', 'Go']);
  expect(result.json()).toMatchObject({
    problems: [],
    usedTools: [
      { output: { path: 'docs/Notes.txt', diff: expect.stringContaining('-tea\n+milk') } },
      { output: 2 },
    ],
  });
});

test('a save is live at the next step, and prints and tracebacks stay out of the results', async () => {
  const version = (body: string): string => `def word():\n    print("thinking")\n    return ${body}\n`;
  const { run, server, write } = await sandboxWithModel({ 'word.py': version('"old"') });
  const call = calling('word', {});
  const thenCall = (body: string) => () => {
    write('word.py', version(body));
    return call;
  };
  // Each save falls while the model thinks, so the call of that step still runs the version before it.
  server.script(thenCall('"new"'), thenCall('('), thenCall('1 / 0'), call, 'Done.');
  const result = await run(['--only', '--pytool', 'word.py', '--json', '-p', 'Go']);
  expect(result.json().usedTools).toMatchObject([
    { output: 'old' },
    { output: 'new' },
    { output: 'new' },
    { error: { message: 'ZeroDivisionError: division by zero' } },
  ]);
  expect(result.stderr).toMatch(/word\.py:\d: SyntaxError.*last good version/);
  expect(result.stderr).toMatch(/thinking.*Traceback.*line 3, in word/s);
  expect(JSON.stringify(server.requests.at(-1).results)).not.toMatch(/Traceback|thinking/);
});
