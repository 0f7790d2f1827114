import { createRequire } from 'node:module';
import { OWN_FILE } from './files/own-files.ts';

/** Module hooks for another process. They are text, so that they survive the bundling of this package. */
const HOOKS = `
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

let ts;
export function initialize(compiler) {
  ts = createRequire(compiler)(compiler);
}

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    if (!specifier.startsWith('.')) throw error;
    for (const meant of [specifier.replace(/js$/, 'ts'), specifier + '.ts', specifier + '/index.ts']) {
      try {
        return await next(meant, context);
      } catch {}
    }
    throw error;
  }
}

export function load(url, context, next) {
  if (!/^file:.*[.]m?ts$/i.test(url)) return next(url, context);
  const fileName = fileURLToPath(url);
  const { outputText, diagnostics: [fault] } = ts.transpileModule(ts.sys.readFile(fileName), {
    fileName,
    reportDiagnostics: true,
    compilerOptions: { module: 'esnext', target: 'es2022', inlineSourceMap: true },
  });
  if (!fault) return { format: 'module', source: outputText, shortCircuit: true };
  const { line } = fault.file.getLineAndCharacterOfPosition(fault.start);
  throw new SyntaxError(fileName + ':' + (line + 1) + ': ' + ts.flattenDiagnosticMessageText(fault.messageText, ' '));
}`;

/** The flags with which any supported Node runs a TypeScript file as an ES module, with nothing installed. */
export function typeScriptFlags(): string[] {
  const data = createRequire(OWN_FILE).resolve('typescript');
  const register = `import { register } from 'node:module';
register(${JSON.stringify(urlOf(HOOKS))}, ${JSON.stringify({ data })});`;
  return ['--enable-source-maps', '--import', urlOf(register)];
}

function urlOf(code: string): string {
  return `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
}
