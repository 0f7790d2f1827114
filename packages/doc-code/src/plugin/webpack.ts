import { docCode } from './doc-code.ts';

export type { DocCodeOptions } from './doc-code.ts';

const plugin: typeof docCode.webpack = docCode.webpack;

export default plugin;
