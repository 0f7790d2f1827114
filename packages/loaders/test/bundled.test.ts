import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from './python-project.ts';

it('says what to do when a bundle has left its Python files behind', async () => {
  const cwd = folderWith({ 'one.py': 'def one(): return 1', 'package.json': '{ "type": "module" }' });
  const own = (name: string) => new URL(`../${name}`, import.meta.url);
  cpSync(own('dist'), join(cwd, 'dist'), { recursive: true });
  symlinkSync(own('node_modules'), join(cwd, 'node_modules'));
  const { loadPytool } = await import(join(cwd, 'dist/index.js'));

  const { problems } = await loadPytool('one.py', { cwd });
  expect(problems[0].message).toContain(`external, or copy its python folder to ${join(cwd, 'python')}.`);

  cpSync(own('python'), join(cwd, 'python'), { recursive: true });
  const source = await loadPytool('one.py', { cwd });
  expect([source.tools.length, source.problems]).toEqual([1, []]);
  await source.close();
});
