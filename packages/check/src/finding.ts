import type { RegisteredTool } from '@toolspan/tools-generics';

/** An `error` fails a check. An `info` only tells what will happen. */
export type Severity = 'error' | 'warning' | 'info';

/** One thing that a rule has to say. */
export interface Finding {
  rule: string;
  severity: Severity;
  source: string;
  tool?: string | undefined;
  /** Where it was written, if the source knows. */
  file?: string | undefined;
  line?: number | undefined;
  message: string;
  /** What to do about it. */
  fix: string;
}

/** A finding before it is given its place. */
export type Remark = Pick<Finding, 'rule' | 'severity' | 'message' | 'fix'>;

export function about(tool: RegisteredTool, { rule, severity, message, fix }: Remark): Finding {
  return { rule, severity, source: tool.source, tool: tool.name, ...tool.location, message, fix };
}

/** A loader's message says what is wrong and then, in its last sentence, what to do. */
export function splitAdvice(text: string, otherwise: string): Pick<Finding, 'message' | 'fix'> {
  const [, message, fix] = /^(.*[.?]) ([A-Z][a-z]* .*[.?])$/.exec(text) ?? [];
  return message && fix ? { message, fix } : { message: text, fix: otherwise };
}

export function quoted(names: readonly unknown[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}
