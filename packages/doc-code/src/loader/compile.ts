// The cold path. Nothing imports this file statically, because it loads the compiler.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { decodeText, messageOf } from '@toolspan/tools-generics/internal';
import type { ExtractedTool } from '../extract/extract-tools.ts';
import { mayHoldTools } from '../extract/may-hold-tools.ts';
import { extractFiles, type FileExtraction, type Project, projectOf } from '../extract/project.ts';
import { attachCode, insertionsFor } from '../extract/spec-code.ts';
import { ts } from '../extract/typescript.ts';
import { findModule, isInstalledFile, isPathSpecifier } from '../files/find-module.ts';
import { type Fingerprint, readWithFingerprint } from '../files/fingerprint.ts';
import { type CompiledModule, HOST } from './compiled-module.ts';
import { transpile } from './transpile.ts';

/** Makes every cached module stale when this package changes. */
const COMPILER = readWithFingerprint(fileURLToPath(import.meta.url)).fingerprint;

/** Compiles files, with one program for all that hold tools. What is wrong with a file becomes its diagnostics. */
export function compileFiles(files: readonly string[]): CompiledModule[] {
  const sources = files.map((file) => {
    const { bytes, fingerprint } = readWithFingerprint(file);
    return { file, text: bytes && decodeText(bytes), fingerprint };
  });
  const texts = new Map<string, string>();
  for (const { file, text } of sources)
    if (text && !isJson(file) && mayHoldTools(text)) texts.set(file, text);
  const shared = attempt(() => extractFiles(texts));

  return sources.map(({ file, text, fingerprint }) => {
    try {
      if (text === undefined)
        throw new Error('the file cannot be read. Check that it exists, and its permissions.');
      if (isJson(file))
        return {
          ...empty(fingerprint),
          code: `module.exports=JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(text)))})`,
        };
      // If one file broke the shared program, each gets its own.
      const extraction = texts.has(file)
        ? (shared ?? extractFiles(new Map([[file, text]]))).get(file)
        : undefined;
      return compile(fingerprint, text, extraction);
    } catch (error) {
      return {
        ...empty(fingerprint),
        diagnostics: [{ severity: 'error', file, line: 1, message: messageOf(error) }],
      };
    }
  });
}

function compile(
  fingerprint: Fingerprint,
  text: string,
  extraction: FileExtraction | undefined,
): CompiledModule {
  const { file } = fingerprint;
  const { project, fingerprints } = projectOf(file);
  const { options } = project.settings;
  const insertions = insertionsFor(extraction?.tools ?? [], (tool, target) => codeFor(tool, target, file));
  const annotated = insertions.reduceRight(
    (code, { at, text }) => code.slice(0, at) + text + code.slice(at),
    text,
  );
  let output = transpile(file, annotated, options);
  // A syntax error is best told of the text as the user wrote it.
  if (output.code === undefined && insertions.length) {
    const plain = transpile(file, text, options);
    if (plain.code === undefined) output = plain;
  }
  const dependencies = [COMPILER, fingerprint, ...fingerprints, ...(extraction?.dependencies ?? [])];
  return {
    file,
    ...output,
    imports: output.imports.map((each) => ({ ...each, alias: aliasOf(project, each.specifier, file) })),
    diagnostics:
      output.code === undefined
        ? output.diagnostics
        : (extraction?.diagnostics ?? []).map((each) => ({ ...each, file })),
    dependencies: [...new Map(dependencies.map((each) => [each.file, each])).values()],
  };
}

function codeFor(tool: ExtractedTool, target: string, file: string): string {
  if (!tool.spec) return `${HOST}.refused(${target})`;
  const { holder } = tool;
  const statement = ts.isVariableDeclaration(holder) ? holder.parent.parent : holder;
  const attach = attachCode(tool, target, file);
  return tool.kind === 'function' && ts.isSourceFile(statement.parent) ? `${HOST}.marked(${attach})` : attach;
}

/** The source file behind a path alias, a `#subpath` or a linked package that ships TypeScript. */
function aliasOf(project: Project, specifier: string, importer: string): string | undefined {
  const found = isPathSpecifier(specifier) ? undefined : project.resolve(specifier, importer);
  if (!found || isInstalledFile(found.resolvedFileName)) return undefined;
  const path = resolve(found.resolvedFileName);
  if (found.isExternalLibraryImport) return /^\.[cm]?tsx?$/.test(found.extension) ? path : undefined;
  return findModule(path.replace(/\.d\.([cm]?)ts$/, '.$1js'), importer);
}

function empty(fingerprint: Fingerprint): CompiledModule {
  const dependencies = [COMPILER, fingerprint];
  return { file: fingerprint.file, mappings: '', isAsync: false, imports: [], diagnostics: [], dependencies };
}

function isJson(file: string): boolean {
  return /\.json$/i.test(file);
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
