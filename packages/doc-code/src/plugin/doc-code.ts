import { resolve } from 'node:path';
import MagicString from 'magic-string';
import { createUnplugin, type UnpluginInstance } from 'unplugin';
import { formatDiagnostic } from '../diagnostic.ts';
import { mayHoldTools } from '../extract/may-hold-tools.ts';
import { isInstalledFile, portablePath } from '../files/find-module.ts';

type Pattern = string | RegExp;

export interface DocCodeOptions {
  /** The files to read, as globs or patterns. By default, all TypeScript and JavaScript. */
  include?: Pattern | Pattern[];
  /** By default, `node_modules`. */
  exclude?: Pattern | Pattern[];
}

export const docCode: UnpluginInstance<DocCodeOptions | undefined, false> = createUnplugin(
  (options = {}, meta) => ({
    name: 'toolspan-doc-code',
    // Types and comments must still be there.
    enforce: 'pre',
    transform: {
      filter: {
        id: {
          include: options.include ?? /\.[cm]?[jt]sx?(\?.*)?$/,
          exclude: options.exclude ?? /node_modules/,
        },
      },
      async handler(code, id) {
        // A package that was built with this plugin keeps its comments, but has lost its types.
        if (id.startsWith('\0') || !mayHoldTools(code) || /\.d\.[cm]?ts$/.test(id)) return null;
        if (/\[Symbol\.for\("toolspan\.spec"\)\]: ?\{/.test(code)) return null;
        const [{ extractFiles }, { attachCode, insertionsFor }] = await Promise.all([
          import('../extract/project.ts'),
          import('../extract/spec-code.ts'),
        ]);
        const file = resolve(id.replace(/\?.*$/, ''));
        const extraction = extractFiles(new Map([[file, code]])).get(file);
        if (!extraction) return null;

        // Bundlers drop imports of types, so they would not notice a change in one.
        for (const { file: dependency, hash } of extraction.dependencies) {
          if (hash && !isInstalledFile(dependency)) this.addWatchFile(dependency);
        }
        const shown = portablePath(process.cwd(), file);
        const messages = (severity: string) =>
          extraction.diagnostics
            .filter((each) => each.severity === severity)
            .map((each) => formatDiagnostic(each, shown));
        for (const warning of messages('warning')) this.warn(warning);
        const errors = messages('error').join('\n');
        // Thrown, an error would make webpack and esbuild forget the files to watch.
        if (errors) this.error(errors);
        if (errors || !extraction.tools.length) return meta.framework === 'esbuild' ? code : null;

        const output = new MagicString(code);
        for (const { at, text } of insertionsFor(extraction.tools, (tool, target) =>
          attachCode(tool, target, shown),
        )) {
          output.appendLeft(at, text);
        }
        return {
          code: output.toString(),
          map: output.generateMap({ source: id, includeContent: true, hires: 'boundary' }),
        };
      },
    },
  }),
);
