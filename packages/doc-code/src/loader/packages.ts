import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import * as core from '@toolspan/tools-generics';
import { isFile } from 'toolspan-system/paths';
import { manifestsFor } from '../files/find-module.ts';
import { CORE_PACKAGE, fallbackFor, requireOwn } from '../files/own-files.ts';

const loaded = new Map<string, unknown>();

/** Imports a package as Node would from the user's file, or ours in place of one that is not installed. */
export function importPackage(
  specifier: string,
  importer: string,
  nativeImport: (specifier: string) => Promise<object>,
): { exports: unknown } | Promise<{ exports: unknown }> {
  const key = `${dirname(importer)}\n${specifier}`;
  if (loaded.has(key)) return { exports: loaded.get(key) };
  const keep = (exports: unknown) => ({ exports: loaded.set(key, exports).get(key) });

  const builtin = process.getBuiltinModule(specifier);
  if (builtin) return keep(builtin);
  const fallback = neededFallback(specifier, importer);
  if (fallback === CORE_PACKAGE) return keep(asExports(core));
  return (fallback ? import(fallback) : nativeImport(specifier)).then(
    (namespace) => keep(asExports(namespace)),
    (error) => {
      // `lodash/get`, with no extension, is only found by `require`.
      if (
        !/^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|PACKAGE_PATH_NOT|IMPORT_A|UNKNOWN_FILE)/.test(
          error?.code,
        )
      )
        throw error;
      return keep(requirePackage(specifier, importer));
    },
  );
}

export function requirePackage(specifier: string, importer: string): unknown {
  const fallback = neededFallback(specifier, importer);
  if (!fallback) return createRequire(importer)(specifier);
  return fallback === CORE_PACKAGE ? core : requireOwn(fallback);
}

function neededFallback(specifier: string, importer: string): string | undefined {
  const fallback = fallbackFor(specifier);
  return fallback && !manifestsFor(specifier, importer).some(isFile) ? fallback : undefined;
}

/** A module namespace as compiled code expects it. As in bundlers, all of a CommonJS module's exports have names. */
function asExports(namespace: object): object {
  const { default: main } = namespace as { default?: { __esModule?: boolean } };
  if (main?.__esModule && 'default' in main) return main;
  const exports = Object.defineProperty({}, '__esModule', { value: true });
  for (const holder of [namespace, typeof main === 'string' ? {} : Object(main)]) {
    for (const name of Object.keys(holder)) {
      if (!Object.hasOwn(exports, name))
        Object.defineProperty(exports, name, { enumerable: true, get: () => holder[name] });
    }
  }
  return exports;
}
