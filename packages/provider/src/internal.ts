// Shared by the toolspan packages, which are released together. Not a promise to anyone else.
export type { SchemaChange } from './lowering/change.ts';
export {
  LOWERING_TARGETS,
  type LoweredTool,
  type Lowering,
  type LoweringTarget,
  lowerTool,
} from './lowering/lower-tool.ts';
export { objectRoot } from './lowering/object-root.ts';
export { inlineRefs } from './lowering/refs.ts';
export { newCallId } from './reply/call-id.ts';
export { readTextCalls, type TextCall, TextCallReader } from './reply/text-calls.ts';
export { hashOf, registryName, wireName } from './wire-names.ts';
