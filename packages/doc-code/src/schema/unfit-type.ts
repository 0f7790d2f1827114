import type TS from 'typescript';
import { isUnresolved, ts } from '../extract/typescript.ts';

const WAYS_OUT: [name: RegExp, wayOut: string][] = [
  [/^(Readonly|Weak)?Map$/, 'Take a Record<string, …> instead.'],
  [/^(Readonly|Weak)?Set$|Itera|Generator/, 'Take an array instead.'],
  [/^(RegExp|URL|URLSearchParams)$/, 'Take a string, and parse it in the function.'],
  [
    /^(Buffer|Blob|File|DataView|ArrayBuffer|(Big)?(Uint|Int|Float)\d+\w*Array)$/,
    'Take a path or base64 text instead.',
  ],
  [/^AbortSignal$/, 'Take a CallContext parameter, and use its signal.'],
  [/^Promise(Like)?$/, 'Take the value itself.'],
];

/** Says why JSON cannot carry a type as an input, and what to do. Nothing if it can, as far as its top level goes. */
export function whyUnfit(
  checker: TS.TypeChecker,
  type: TS.Type,
  written: string | undefined,
): string | undefined {
  const unfit = (what: string, wayOut: string) => `is ${what}, which JSON cannot carry. ${wayOut}`;
  if (isUnresolved(checker, type)) {
    const name = written ?? checker.typeToString(type);
    const wayOut = wayOutFor(/\w+/.exec(name)?.[0]);
    return wayOut ? unfit(`of type ${name}`, wayOut) : notFound(name);
  }
  if (type.flags & ts.TypeFlags.ESSymbolLike) return unfit('a symbol', 'Take a string instead.');
  if (type.flags & ts.TypeFlags.BigIntLike) return unfit('a bigint', 'Take a number, or a string of digits.');
  if (type.isIntersection()) return type.types.map((part) => whyUnfit(checker, part, written)).find(Boolean);
  if (!(type.flags & ts.TypeFlags.Object)) return undefined;
  if (isFunction(type)) {
    return unfit('a function', 'Take plain data instead, or make it optional and tag it @ignore.');
  }
  const { symbol } = type;
  const wayOut = symbol?.declarations?.[0]?.getSourceFile().isDeclarationFile && wayOutFor(symbol.name);
  if (wayOut && type.getProperties().some((member) => member.flags & ts.SymbolFlags.Method)) {
    return unfit(`of type ${checker.typeToString(type)}`, wayOut);
  }
  if (symbol && symbol.flags & ts.SymbolFlags.Class) {
    return unfit(
      `an instance of the class ${symbol.name}`,
      'Take plain data, and build the instance in the function.',
    );
  }
  const missingBase = (symbol?.declarations ?? [])
    .flatMap((node) => (ts.isInterfaceDeclaration(node) && node.heritageClauses?.[0]?.types) || [])
    .find((base) => isUnresolved(checker, checker.getTypeAtLocation(base)));
  return missingBase && notFound(missingBase.getText());
}

export function isFunction(type: TS.Type): boolean {
  const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
  return isCallable || isBuiltIn(type, 'Function');
}

export function isBuiltIn(type: TS.Type, ...names: string[]): boolean {
  const { symbol } = type;
  if (!symbol || !names.includes(symbol.name)) return false;
  return (
    symbol.declarations?.some((node) => /\/lib\.[\w.]+\.d\.ts$/.test(node.getSourceFile().fileName)) ?? false
  );
}

function wayOutFor(name = ''): string | undefined {
  return WAYS_OUT.find(([pattern]) => pattern.test(name))?.[1];
}

function notFound(name: string): string {
  return `needs the type ${name}, which cannot be resolved. Check its import, or install the package that has it.`;
}
