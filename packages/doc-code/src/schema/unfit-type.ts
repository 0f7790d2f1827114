import type TS from 'typescript';
import { isUnresolved, ts } from '../extract/typescript.ts';

export const UNRESOLVED = 'which cannot be resolved';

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
    const wayOut = wayOutFor(/^(\w+)(<.*>)?$/s.exec(name)?.[1]);
    return wayOut ? unfit(`of type ${name}`, wayOut) : notFound(name);
  }
  if (type.flags & ts.TypeFlags.ESSymbolLike) return unfit('a symbol', 'Take a string instead.');
  if (type.flags & ts.TypeFlags.BigIntLike) return unfit('a bigint', 'Take a number, or a string of digits.');
  if (isDate(type) || checker.isArrayLikeType(type) || isBuiltIn(type, 'Object')) return undefined;
  if (type.isIntersection()) return type.types.map((part) => whyUnfit(checker, part, written)).find(Boolean);
  if (!(type.flags & ts.TypeFlags.Object)) return undefined;
  if (isFunction(type)) {
    return unfit('a function', 'Take plain data instead, or make it optional and tag it @ignore.');
  }
  const { symbol } = type;
  const methods = type
    .getProperties()
    .filter(({ flags }) => flags & ts.SymbolFlags.Method && !(flags & ts.SymbolFlags.Optional));
  const wayOut = symbol?.declarations?.[0]?.getSourceFile().isDeclarationFile && wayOutFor(symbol.name);
  if (wayOut && methods.length) return unfit(`of type ${checker.typeToString(type)}`, wayOut);
  const build = 'Take plain data, and build the instance in the function.';
  if (symbol && symbol.flags & ts.SymbolFlags.Class)
    return unfit(`an instance of the class ${symbol.name}`, build);
  // One message, rather than one for each method.
  if (methods.length > 1) return unfit(`of type ${checker.typeToString(type)}`, build);
  const missingBase = (symbol?.declarations ?? [])
    .flatMap((node) => (ts.isInterfaceDeclaration(node) && node.heritageClauses?.[0]?.types) || [])
    .find((base) => isUnresolved(checker, checker.getTypeAtLocation(base)));
  return missingBase && notFound(missingBase.getText());
}

/** True for `Date`, with a brand or without. */
export function isDate(type: TS.Type): boolean {
  return type.isIntersection() ? type.types.some(isDate) : isBuiltIn(type, 'Date');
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
  return `needs the type ${name}, ${UNRESOLVED}. Check its import, or install the package that has it.`;
}
