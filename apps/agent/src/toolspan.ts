#!/usr/bin/env node
// An ESM import of a built-in module reads all its exports, and so loads more than is needed here.
const modules: { enableCompileCache?(): unknown } = process.getBuiltinModule('node:module') as object;
modules.enableCompileCache?.();

const { main } = await import('./main.ts');
await main(process.argv.slice(2));

export {};
