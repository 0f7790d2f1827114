import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES, sandbox, sandboxWithModel } from './command.ts';

const examples = ['--skills', join(EXAMPLES, 'skills')];
const name = 'release-notes';
const groupCommits = { name, script: 'scripts/group_commits.py', args: ['commits.txt'] };
const commits = { 'commits.txt': 'feat: add CSV\nfix!: refuse empty files\n' };
const math = {
  '.agents/skills/math/SKILL.md':
    '---\nname: math\ndescription: Use when: numbers come up\n---\nDouble things.\n',
  '.agents/skills/math/pytool.py':
    'def double(n: int) -> int:\n    """Double a number."""\n    return n * 2\n',
};
const calling = (tool: string, input: object) => ({ calls: [{ name: tool, input }] });

test.each(['openai:test', 'openai-chat:test', 'anthropic:test'])(
  '%s works through the example skill',
  async (model) => {
    const { run, server } = await sandboxWithModel(commits);
    server.script(
      calling('skill', { name, arguments: 'version 2.1' }),
      calling('skill_run', groupCommits),
      calling('skill_read', { name, path: 'references/style.md' }),
      'Here are the notes.',
    );
    const result = await run([
      ...examples,
      '--only',
      '-m',
      model,
      '--allow',
      `skill_run(${name} scripts/*)`,
      '--json',
      '-p',
      'Notes',
    ]);

    expect(result.code, result.stderr).toBe(0);
    const [first] = server.requests;
    expect(first?.tools[0]?.description).toContain(`- ${name}: Write release notes`);
    expect(JSON.stringify(first?.body)).not.toContain('group_commits');
    const [started, ran, read] = result.json().usedTools;
    expect(started.output).toContain('Write the release notes for: version 2.1');
    expect(JSON.parse(ran.output.stdout)).toMatchObject({
      breaking: ['refuse empty files'],
      features: ['add CSV'],
    });
    expect(read.output).toContain('Breaking changes come first');
  },
);

test('a script is denied with nobody to ask, and runs when the user types the call', async () => {
  const { run, server } = await sandboxWithModel(commits);
  server.script(calling('skill_run', groupCommits), 'I may not.');
  const asked = await run([...examples, '--json', '-p', 'Notes']);
  expect(asked.json().usedTools[0].error.code).toBe('denied');
  const typed = await run(['call', 'skill_run', JSON.stringify(groupCommits), ...examples]);
  expect(typed.json().output.stdout).toContain('add CSV');
});

test("a project's skills are listed and read without trust", async () => {
  const { run } = sandbox({ ...math, '.agents/skills/math/table.txt': '2 4 6' });
  const listed = await run(['list', '--json']);
  expect(listed.json()).toMatchObject({
    skills: [{ name: 'math', description: 'Use when: numbers come up' }],
    problems: [],
  });
  expect(listed.stderr).toContain('--trust');
  expect((await run(['call', 'skill_read', '{"name": "math", "path": "table.txt"}'])).json().output).toBe(
    '2 4 6',
  );
});

test("a skill's pytool is offered once the skill has started, and again on resume", async () => {
  const { run, server } = await sandboxWithModel(math);
  server.script(
    calling('skill', { name: 'math' }),
    calling('double', { n: 4 }),
    '8',
    calling('double', { n: 8 }),
    '16',
  );
  const first = await run(['--trust', '--json', '-p', 'Double 4']);
  const second = await run(['--trust', '--json', '--resume', first.json().conversation, '-p', 'Again']);

  const offered = server.requests.map(({ tools }) => tools.some((tool) => tool.name === 'double'));
  expect(offered).toEqual([false, true, true, true, true]);
  expect([first.json().usedTools[1].output, second.json().usedTools[0].output]).toEqual([8, 16]);
});

test('a skill that is written during a run is there at the next step', async () => {
  const { run, server, write } = await sandboxWithModel();
  server.script(
    () => {
      for (const [file, text] of Object.entries(math)) write(file, text);
      return calling('current_datetime', {});
    },
    calling('skill', { name: 'math' }),
    'Done.',
  );
  const { usedTools } = (await run(['--json', '-p', 'Go'])).json();
  expect(usedTools[1].output).toMatch(/Double things.*not trusted/s);
});
