// Describes what toolspan promises, from the built packages: their exports, and the command's help.
import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { packagesIn, ROOT } from './workspace.js';

/** @type {[ts.SymbolFlags, string][]} */
const KINDS = [
  [ts.SymbolFlags.Class, 'class'],
  [ts.SymbolFlags.Function, 'function'],
  [ts.SymbolFlags.Variable, 'const'],
];

/**
 * The text of each file in api/, by name.
 * @returns {Record<string, string>}
 */
export function publicSurface() {
  const libraries = packagesIn('packages');
  const program = ts.createProgram(
    libraries.flatMap(({ entryPoints }) => entryPoints.map(({ types }) => types)),
    { module: ts.ModuleKind.NodeNext, noLib: true, types: [] },
  );
  const reports = libraries.map(({ folder, entryPoints }) => {
    const sections = entryPoints.map(({ specifier, types, internal }) =>
      internal ? `${specifier} (no promise)\n` : [specifier, ...exportsOf(program, types), ''].join('\n'),
    );
    return [`${basename(folder)}.txt`, sections.join('\n')];
  });
  return { ...Object.fromEntries(reports), 'help.txt': help() };
}

/** @type {(program: ts.Program, file: string) => string[]} */
function exportsOf(program, file) {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is missing or exports nothing. Run "pnpm build".`);
  const lines = checker.getExportsOfModule(module).map((symbol) => {
    const { flags } = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return `  ${KINDS.find(([kind]) => flags & kind)?.[1] ?? 'type'} ${symbol.name}`;
  });
  return lines.sort();
}

function help() {
  return execFileSync(process.execPath, [join(ROOT, 'apps/agent/dist/toolspan.js'), '--help'], {
    env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined },
    encoding: 'utf8',
  });
}
