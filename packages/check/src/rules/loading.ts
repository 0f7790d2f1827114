import type { Problem, RegisteredTool } from '@toolspan/tools-generics';
import { type Finding, splitAdvice } from '../finding.ts';

const PLACED = /^(?:((?:[A-Za-z]:)?[^:\n]+):(\d+)(?::\d+)?: )?(warning: )?(.*)$/s;
const CONFLICT = /^The name ".*" is also offered by /;

/** What a loader reported. A tool that did not load is an error; one that loaded despite its comment, a warning. */
export function loadFinding({ source, message: text }: Problem, tools: readonly RegisteredTool[]): Finding[] {
  // Conflicts have a rule of their own, which knows both tools' places.
  if (CONFLICT.test(text)) return [];
  const [, file, line, isWarning, message = text] = PLACED.exec(text) ?? [];
  const place = file ? { file, line: Number(line) } : {};
  if (!isWarning) {
    const advice = splitAdvice(message, 'Correct this, so that the source loads.');
    return [{ rule: 'load-failure', severity: 'error', source, ...place, ...advice }];
  }
  const name = /^(?:the docstring of )?([^\s:]+)(?::| names) /.exec(message)?.[1];
  const tool = tools.find((each) => each.source === source && each.ownName === name);
  const rule = message.includes('not a parameter') ? 'docs-mismatch' : 'load-warning';
  const own = tool ? message.replace(`${name}: `, '') : message;
  const advice = splitAdvice(own, 'Correct the comment or the type.');
  return [{ rule, severity: 'warning', source, tool: tool?.name, ...place, ...advice }];
}
