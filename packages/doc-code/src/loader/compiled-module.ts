import type { Diagnostic } from '../diagnostic.ts';
import type { Fingerprint } from '../files/fingerprint.ts';

/** The name under which compiled code reaches its {@link ModuleHost}. */
export const HOST = '__toolspan';

/** A user's file, ready to run without the compiler. It is plain data, and is what the cache stores. */
export interface CompiledModule {
  file: string;
  /** CommonJS for the body of a generator: each static import is a `yield` of its specifier. Absent after a syntax error. */
  code?: string | undefined;
  /** The `mappings` of its source map. */
  mappings: string;
  /** It has a top-level `await`. */
  isAsync: boolean;
  imports: Import[];
  diagnostics: Diagnostic[];
  dependencies: Fingerprint[];
}

export interface Import {
  specifier: string;
  line: number;
  /** The user's own file that a path alias stands for. */
  alias?: string | undefined;
}

export interface ModuleHost {
  meta: object;
  import(specifier: string): Promise<unknown>;
  /** Announces a marked function, which loads even if it is not exported. */
  marked(tool: object): void;
  /** Announces a function or class whose types could not be made a schema. */
  refused(tool: object): void;
}
