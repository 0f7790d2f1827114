// Describes what toolspan promises, from the built packages: their exports, and the command's help.
import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { packagesIn, ROOT } from './workspace.js';

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });

/**
 * A member with this tag serves the sibling packages, and is no promise.
 * @type {(node: ts.Node) => boolean}
 */
const isInternal = (node) => ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'internal');

/** @type {(node: ts.Node) => ts.Node} */
const withoutInternals = (node) =>
  ts.visitEachChild(node, (child) => (isInternal(child) ? undefined : child), undefined);

/**
 * The text of each file in api/, by name.
 * @returns {Record<string, string>}
 */
export function publicSurface() {
  const libraries = packagesIn('packages').map(({ folder, entryPoints }) => ({
    name: basename(folder),
    entryPoints: entryPoints.filter(({ internal }) => !internal),
  }));
  const program = programOf(libraries.flatMap(({ entryPoints }) => entryPoints.map(({ types }) => types)));
  const checker = program.getTypeChecker();
  const exported = new Set(
    libraries.flatMap(({ entryPoints }) =>
      entryPoints.flatMap(({ types }) => [...exportsOf(program, types).values()]),
    ),
  );

  const reports = libraries.map(({ name, entryPoints }) => {
    /** @type {Set<ts.Symbol>} */
    const own = new Set();
    const sections = entryPoints.map(({ specifier, types }) => {
      const entries = [...exportsOf(program, types)].map(([as, symbol]) => {
        const text = own.has(symbol) ? `${as} (as above)` : declare(symbol, as);
        own.add(symbol);
        return text;
      });
      return section(specifier, entries);
    });
    const unnamed = reachedFrom(own, checker, exported).map((symbol) => declare(symbol, symbol.name));
    if (unnamed.length) sections.push(section('Not exported, but part of the types above', unnamed.sort()));
    return [`${name}.txt`, sections.join('\n')];
  });
  return { ...Object.fromEntries(reports), 'help.txt': help() };
}

/**
 * Our own declarations alone: other packages' types are named in the reports, but not read.
 * @type {(files: string[]) => ts.Program}
 */
function programOf(files) {
  const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  host.getSourceFile = (file, ...rest) =>
    file.includes('/node_modules/') ? undefined : getSourceFile(file, ...rest);
  return ts.createProgram(files, options, host);
}

/** @type {(title: string, entries: string[]) => string} */
const section = (title, entries) => `# ${title}\n\n${entries.join('\n')}\n`;

/** @type {(program: ts.Program, file: string) => Map<string, ts.Symbol>} */
function exportsOf(program, file) {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is missing or exports nothing. Run "pnpm build".`);
  const symbols = checker.getExportsOfModule(module).sort((a, b) => (a.name < b.name ? -1 : 1));
  return new Map(symbols.map((symbol) => [symbol.name, targetOf(symbol, checker)]));
}

/** @type {(symbol: ts.Symbol, checker: ts.TypeChecker) => ts.Symbol} */
const targetOf = (symbol, checker) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

/**
 * The statements that declare a symbol.
 * @type {(symbol: ts.Symbol) => ts.Node[]}
 */
function statementsOf({ declarations = [] }) {
  return declarations
    .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
    .filter(({ parent }) => parent && ts.isSourceFile(parent));
}

/** @type {(symbol: ts.Symbol, as: string) => string} */
function declare(symbol, as) {
  const text = statementsOf(symbol)
    .map((node) => printer.printNode(ts.EmitHint.Unspecified, withoutInternals(node), node.getSourceFile()))
    .join('\n')
    .replace(/^declare /gm, '')
    // The bundler numbers names that meet in one file.
    .replace(/(?<=\w)\$\d+\b/g, '');
  return symbol.name.replace(/\$\d+$/, '') === as ? text : `${as}: ${text}`;
}

/**
 * What the declarations of these symbols use and no entry point exports. A change there reaches users all the same.
 * @type {(symbols: Set<ts.Symbol>, checker: ts.TypeChecker, exported: Set<ts.Symbol>) => ts.Symbol[]}
 */
function reachedFrom(symbols, checker, exported) {
  const reached = new Set(symbols);
  /** @type {(node: ts.Node) => void} */
  const visit = (node) => {
    if (isInternal(node)) return;
    const named = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    const symbol = named && targetOf(named, checker);
    if (symbol && !exported.has(symbol) && statementsOf(symbol).length) reached.add(symbol);
    ts.forEachChild(node, visit);
  };
  for (const symbol of reached) statementsOf(symbol).forEach(visit);
  return [...reached].filter((symbol) => !symbols.has(symbol));
}

function help() {
  return execFileSync(process.execPath, [join(ROOT, 'apps/agent/dist/toolspan.js'), '--help'], {
    env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined },
    encoding: 'utf8',
  });
}
