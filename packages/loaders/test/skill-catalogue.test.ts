import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { open, PYTOOL, skillText } from './skill-project.ts';

describe('the catalogue', () => {
  test('shows names and descriptions, and no instructions', async () => {
    const { registry, names } = await open({
      'pdf/SKILL.md': skillText('pdf'),
      'repo/skills/csv/SKILL.md': skillText('csv'),
    });
    expect(names()).toEqual(['skill', 'skill_read', 'skill_run']);
    const tool = registry.getTool('skill');
    expect(tool?.description).toContain('- pdf: All about pdf\n- csv: All about csv');
    expect(tool?.description).not.toContain('Do it well');
    expect(tool?.annotations.pinned).toBe(true);
  });

  test('has no tools without skills, and complains only of a folder that was named', async () => {
    const { names, source } = await open({ 'empty/notes.txt': '' }, [
      'empty',
      { path: 'absent', optional: true },
    ]);
    expect(names()).toEqual([]);
    expect(source.problems).toMatchObject([{ message: expect.stringMatching(/no skill in .*empty/) }]);
  });

  test('keeps the first of two skills with one name, and mentions the other only if it differs', async () => {
    const files = {
      'a/pdf/SKILL.md': skillText('pdf'),
      'b/pdf/SKILL.md': skillText('pdf'),
      'c/pdf/SKILL.md': skillText('pdf', 'Other'),
    };
    const { source, cwd } = await open(files, ['a', 'a/pdf/SKILL.md', 'b', 'c']);
    expect(source.skills.map((skill) => skill.folder)).toEqual([join(cwd, 'a/pdf')]);
    expect(source.problems).toMatchObject([{ source: join(cwd, 'c/pdf/SKILL.md') }]);
  });

  test('leaves a user-only skill to the user', async () => {
    const { source, call, registry } = await open({
      'deploy/SKILL.md': skillText('deploy', 'Ship.', 'disable-model-invocation: true\n'),
      'deploy/steps.md': 'one',
      'pdf/SKILL.md': skillText('pdf'),
    });
    expect(registry.getTool('skill')?.description).not.toContain('deploy');
    expect((await call('skill', { name: 'deploy' })).error?.code).toBe('invalid_input');
    expect((await call('skill_read', { name: 'deploy', path: 'steps.md' })).error?.code).toBe(
      'invalid_input',
    );
    expect(await source.instructions('deploy')).toContain('Ship.');
    expect((await call('skill_read', { name: 'deploy', path: 'steps.md' })).output).toBe('one');
    await expect(source.instructions('depoly')).rejects.toThrow('Did you mean deploy?');
  });
});

describe('refresh', () => {
  test('follows new, changed and removed skills, and keeps the list while nothing changes', async () => {
    const { registry, write, cwd, call, names } = await open({ 'pdf/SKILL.md': skillText('pdf') });
    const before = registry.list();
    write({ 'pdf/SKILL.md': skillText('pdf', 'New words.') });
    await registry.refresh();
    expect(registry.list()).toBe(before);
    expect((await call('skill', { name: 'pdf' })).output).toContain('New words.');

    write({ 'csv/SKILL.md': skillText('csv'), 'pdf/pytool.py': PYTOOL });
    await registry.refresh();
    expect(registry.getTool('skill')?.description).toContain('- csv');
    expect(names()).toContain('double');

    for (const name of ['pdf', 'csv']) rmSync(join(cwd, name), { recursive: true });
    await registry.refresh();
    expect(names()).toEqual([]);
  });

  test('keeps the last good version of a broken save, and says so', async () => {
    const { registry, write, call } = await open({ 'pdf/SKILL.md': skillText('pdf') });
    write({ 'pdf/SKILL.md': '---\nname: pdf' });
    await registry.refresh();
    expect(registry.problems[0]?.message).toContain('The last good version stays in use.');
    expect((await call('skill', { name: 'pdf' })).output).toContain('Do it well.');
    write({ 'pdf/SKILL.md': skillText('pdf') });
    await registry.refresh();
    expect(registry.problems).toEqual([]);
  });
});
