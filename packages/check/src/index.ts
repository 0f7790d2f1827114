export { type CheckOptions, type CheckReport, checkTools, type ToolReport } from './check-tools.ts';
export type { Finding, Severity } from './finding.ts';
export { checkSkills } from './rules/skills.ts';
export { parseSnapshot, type Snapshot, snapshotOf } from './snapshot/snapshot.ts';
