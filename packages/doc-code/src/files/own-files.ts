// Everything that this package looks up on disk about itself. A program that bundles it must keep
// `typescript`, `zod` and the types of `@toolspan/tools-generics` resolvable from OWN_FILE.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

export const OWN_FILE: string = fileURLToPath(import.meta.url);

export const CORE_PACKAGE = '@toolspan/tools-generics';

export function requireOwn(specifier: string): unknown {
  return createRequire(OWN_FILE)(specifier);
}

/** What we supply for an import that the user has not installed, if anything. */
export function fallbackFor(specifier: string): string | undefined {
  if (specifier === CORE_PACKAGE || specifier === '@bitcode/tools-generics') return CORE_PACKAGE;
  return specifier === 'zod' || specifier.startsWith('zod/') ? specifier : undefined;
}
