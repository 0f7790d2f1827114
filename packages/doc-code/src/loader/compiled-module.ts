import type { Diagnostic } from '../diagnostic.ts';
import type { Fingerprint } from '../files/fingerprint.ts';

/** The name under which compiled code reaches its {@link ModuleHost}. */
export const HOST = '__toolspan';

/** A user's file, ready to run without the compiler. It is plain data, and is what the cache stores. */
export interface CompiledModule {
  file: string;
  /**
   * CommonJS for the body of a generator, so that every part of it runs under the time limit: a static
   * import is `yield SPECIFIER`, and a top-level `await` is `yield [VALUE]`. Absent after a syntax error.
   */
  code?: string | undefined;
  /** The `mappings` of its source map. */
  mappings: string;
  /** The generator must be an async one. */
  isAsync: boolean;
  imports: Import[];
  diagnostics: Diagnostic[];
  dependencies: Fingerprint[];
  /** Any new file may declare what it lacks, so its dependencies can't tell when it is out of date. */
  lacksTypes?: boolean | undefined;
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
  /** Reads the module's own file as JSON. Data may be large, so the cache holds no copy of it. */
  json(): unknown;
  /** Announces a marked function, which loads even if it is not exported. */
  marked(tool: object): void;
  /** Announces a function or class whose types could not be made a schema. */
  refused(tool: object): void;
}
