import type TS from 'typescript';
import { lineOf, ts } from '../extract/typescript.ts';
import { type CompiledModule, HOST, type Import } from './compiled-module.ts';

type Transpiled = Pick<CompiledModule, 'code' | 'mappings' | 'isAsync' | 'imports' | 'diagnostics'>;

/** The compiler refuses `0755` and `'\033'`, which Node runs in a CommonJS file. It writes them out rightly. */
const LEGACY_OCTALS = [1121, 1487];

/** Turns one file of any dialect into code that {@link CompiledModule} describes. */
export function transpile(file: string, text: string, options: TS.CompilerOptions): Transpiled {
  const lines = new Map<string, number>();
  const used = new Set<string>();
  let isAsync = false;

  /** Takes over what the compiler would leave as it is, or turn into a plain `require`. */
  const before: TS.TransformerFactory<TS.SourceFile> = (context) => (root) => {
    const host = (name: string) =>
      ts.factory.createPropertyAccessExpression(ts.factory.createIdentifier(HOST), name);
    let depth = 0;
    function visit(node: TS.Node): TS.Node {
      if (isPlain(node, root)) return node;
      if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) return host('meta');
      if (!depth && needsAsync(node)) isAsync = true;
      const specifier = specifierOf(node);
      if (specifier && !lines.has(specifier.text))
        lines.set(specifier.text, lineOf(root, specifier.getStart(root)));
      if (specifier && ts.isCallExpression(node)) used.add(specifier.text);

      depth += Number(ts.isFunctionLike(node));
      const visited = ts.visitEachChild(node, visit, context);
      depth -= Number(ts.isFunctionLike(node));
      if (!depth && ts.isAwaitExpression(visited)) {
        return yielding(ts.factory.createArrayLiteralExpression([visited.expression]));
      }
      const isImport =
        ts.isCallExpression(visited) && visited.expression.kind === ts.SyntaxKind.ImportKeyword;
      return isImport
        ? ts.factory.updateCallExpression(visited, host('import'), undefined, visited.arguments)
        : visited;
    }
    return visit(root) as TS.SourceFile;
  };

  /** Turns each `require` that the compiler wrote for an import into a `yield`, so that it may take time. */
  const after: TS.TransformerFactory<TS.SourceFile> = (context) => (root) => {
    function visit(node: TS.Node): TS.Node {
      if (ts.isFunctionLike(node) || isPlain(node, root)) return node;
      const specifier = ts.isCallExpression(node) && node.expression.pos < 0 && specifierOf(node);
      if (!specifier) return ts.visitEachChild(node, visit, context);
      used.add(specifier.text);
      return yielding(specifier);
    }
    return visit(root) as TS.SourceFile;
  };

  const keepsJsx =
    !options.jsx || options.jsx === ts.JsxEmit.Preserve || options.jsx === ts.JsxEmit.ReactNative;
  const output = ts.transpileModule(text.replace(/^#!.*/, ''), {
    // The compiler would keep the module syntax of `.mts` and `.mjs`.
    fileName: file.replace(/\.[cm]([jt]s)$/i, '.$1'),
    reportDiagnostics: true,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    transformers: { before: [before], after: [after] },
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.CommonJS,
      esModuleInterop: true,
      // A CommonJS file is strict only if it says so.
      alwaysStrict: false,
      sourceMap: true,
      removeComments: true,
      newLine: ts.NewLineKind.LineFeed,
      experimentalDecorators: options.experimentalDecorators,
      emitDecoratorMetadata: options.emitDecoratorMetadata,
      useDefineForClassFields: options.useDefineForClassFields,
      jsx: keepsJsx ? ts.JsxEmit.ReactJSX : options.jsx,
      jsxFactory: options.jsxFactory,
      jsxFragmentFactory: options.jsxFragmentFactory,
      jsxImportSource: options.jsxImportSource,
    },
  });

  const fault = output.diagnostics?.find(({ file, code }) => file && !LEGACY_OCTALS.includes(code));
  if (fault?.file) {
    const message = `syntax error: ${ts.flattenDiagnosticMessageText(fault.messageText, ' ')}`;
    const line = lineOf(fault.file, fault.start ?? 0);
    return { mappings: '', isAsync, imports: [], diagnostics: [{ severity: 'error', file, line, message }] };
  }
  return {
    code: output.outputText.replace(/\/\/# sourceMappingURL=.*$/, ''),
    mappings: JSON.parse(output.sourceMapText ?? '{}').mappings ?? '',
    isAsync,
    imports: [...used].map((specifier): Import => ({ specifier, line: lines.get(specifier) ?? 1 })),
    diagnostics: [],
  };
}

/** An expression with nothing to take over. It is passed by, since `a + b + …` is as deep as it is long. */
function isPlain(node: TS.Node, root: TS.SourceFile): boolean {
  return (
    ts.isBinaryExpression(node) &&
    node.pos >= 0 &&
    !/await|import|require/.test(root.text.slice(node.pos, node.end))
  );
}

function specifierOf(node: TS.Node): TS.StringLiteralLike | undefined {
  let specifier: TS.Node | undefined;
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) specifier = node.moduleSpecifier;
  else if (ts.isExternalModuleReference(node)) specifier = node.expression;
  else if (ts.isCallExpression(node)) {
    const callee = node.expression;
    const loads =
      callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === 'require');
    specifier = loads ? node.arguments[0] : undefined;
  }
  return specifier && ts.isStringLiteralLike(specifier) ? specifier : undefined;
}

function yielding(value: TS.Expression): TS.Expression {
  return ts.factory.createParenthesizedExpression(ts.factory.createYieldExpression(undefined, value));
}

/** `for await` and `await using`, which no `yield` can stand for. */
function needsAsync(node: TS.Node): boolean {
  if (ts.isForOfStatement(node) && node.awaitModifier) return true;
  return (
    ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.AwaitUsing
  );
}
