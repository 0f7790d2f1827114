import { existsSync, lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, project } from './project.ts';

describe('file tools stay inside the working folder', () => {
  test('however the way out is spelled', async () => {
    const outside = folderWith({ secret: 'kept' });
    const { failure, path, cwd } = project();
    symlinkSync(outside, path('door'));
    symlinkSync(join(outside, 'secret'), path('link'));
    symlinkSync(join(outside, 'not/yet'), path('dangling'));
    symlinkSync(`door/../${basename(outside)}/new`, path('roundabout'));
    const ways = [join(outside, 'secret'), `../${basename(outside)}/secret`, `${cwd}-twin/a`];
    for (const name of [
      ...ways,
      'door/secret',
      'door/new/file',
      'link',
      'dangling',
      'dangling/a',
      'roundabout',
    ]) {
      expect(await failure('file_read', { filename: name })).toContain('--allow-dir');
      expect(await failure('file_write', { filename: name, data: 'x' })).toContain('--allow-dir');
      expect(await failure('file_mkdir', { dirname: name })).toContain('--allow-dir');
    }
    expect(await failure('file_delete', { filename: 'door/secret' })).toContain('--allow-dir');
    expect(await failure('file_list', { dirname: 'door' })).toContain('--allow-dir');
    expect(await failure('file_glob', { pattern: 'door/*' })).toContain('--allow-dir');
    expect(await failure('file_diff', { filename: 'link' })).toContain('--allow-dir');
    expect(readdirSync(outside)).toEqual(['secret']);
  });

  test('unless the user allows more', async () => {
    const [allowed, readable] = [folderWith(), folderWith({ result: 'all of it' })];
    const { output, failure } = project({}, { allowDirs: [allowed], readableDirs: [readable] });
    await output('file_write', { filename: join(allowed, 'a'), data: 'x' });
    expect(await output('file_glob', { pattern: `${allowed}/*` })).toBe(join(allowed, 'a'));
    expect(await output('file_read', { filename: join(readable, 'result') })).toBe('all of it');
    expect(await failure('file_write', { filename: join(readable, 'result'), data: '' })).toContain(
      'only be read',
    );
    expect(await failure('file_delete', { filename: join(readable, 'result') })).toContain('only be read');
  });

  test('a write goes through a link, and a delete removes the link alone', async () => {
    const { output, failure, path, text } = project({ real: 'old', '..dots': 'inside' });
    symlinkSync('real', path('link'));
    symlinkSync('loop', path('loop'));
    await output('file_write', { filename: 'link', data: 'new' });
    expect(lstatSync(path('link')).isSymbolicLink()).toBe(true);
    await output('file_delete', { filename: 'link' });
    expect([existsSync(path('link')), text('real')]).toEqual([false, 'new']);
    expect(await output('file_read', { filename: '..dots' })).toBe('inside');
    expect(await failure('file_read', { filename: 'loop' })).toContain('loop of links');
  });

  test('the working folder may itself be reached through a link', async () => {
    const cwd = join(folderWith(), 'link');
    symlinkSync(folderWith({ a: 'x' }), cwd);
    const { judge } = project({}, { cwd });
    expect((await judge('file_read', { filename: join(cwd, 'a') })).review.subjects).toEqual(['a']);
  });
});

describe('approval', () => {
  test('a change asks, with its diff and its path in normal form', async () => {
    const { judge, call, text } = project({ 'src/a': 'old\n' });
    const input = { filename: './docs/../src//a', find: 'old', replace: 'new' };
    expect((await judge('file_edit', input)).review).toEqual({
      ask: 'by_default',
      anySubject: true,
      subjects: ['src/a'],
      preview: { kind: 'diff', text: '--- a/src/a\n+++ b/src/a\n@@ -1,1 +1,1 @@\n-old\n+new' },
    });
    expect((await call('file_edit', input, { approve: undefined })).error?.code).toBe('denied');
    expect(text('src/a')).toBe('old\n');
  });

  test('a rule about a path holds through dots and links', async () => {
    const { judge, path } = project({ '.env': '', 'docs/a': '' });
    symlinkSync('../.env', path('docs/link'));
    const write = (filename: string) =>
      judge('file_write', { filename, data: '' }, { allow: ['file_*(docs/*)'] });
    expect((await write('docs/a')).allowed).toBe(true);
    for (const filename of ['docs/../.env', 'docs/link', path('.env')]) {
      expect((await write(filename)).allowed).toBe(false);
      expect((await judge('file_read', { filename }, { deny: ['file_*(.env)'] })).allowed).toBe(false);
    }
  });

  test('a change to code or settings asks even under an allow rule', async () => {
    const files = { 'tools/a.py': 'x', '.git/hooks/sample': '', '.claude/skills/a': '', 'own/b.py': '' };
    const { judge, path } = project(files, { protectedPaths: ['own', 'rules.json'] });
    symlinkSync('tools', path('alias'));
    symlinkSync('.mcp.json', path('dangling'));
    symlinkSync('../../scripts/check', path('.git/hooks/pre-commit'));
    symlinkSync('../../shared/skill', path('.claude/skills/linked'));
    const allowed = async (name: string, input: object) =>
      (await judge(name, input, { allow: ['*'] })).allowed;

    const direct = ['tools/new.py', '.agents/skills/a/SKILL.md', '.mcp.json', '.toolspan/settings.json'];
    const spelled = [
      'TOOLS/a.py',
      '.Claude/x',
      '.MCP.json',
      'tools./a.py',
      '.mcp.json::$DATA',
      'a/../tools/b',
    ];
    const linked = ['alias/a.py', 'dangling', 'scripts/check', 'shared/skill/SKILL.md'];
    const others = ['.git/config', 'sub/.git/hooks/post-merge', 'own/c.py', 'Rules.json'];
    for (const filename of [...direct, ...spelled, ...linked, ...others]) {
      expect(await allowed('file_write', { filename, data: '' }), filename).toBe(false);
    }
    expect(await allowed('file_edit', { filename: 'tools/a.py', find: 'x', replace: 'y' })).toBe(false);
    expect(await allowed('file_delete', { filename: 'tools/a.py' })).toBe(false);
    expect(await allowed('web_download_file', { url: 'https://a.test', filename: 'tools/b.py' })).toBe(false);
    for (const filename of ['src/tools/a.ts', 'tools.md', '.gitignore', 'scripts/other', 'owner/a']) {
      expect(await allowed('file_write', { filename, data: '' }), filename).toBe(true);
    }
  });
});
