import { headAndTail } from '../history/head-and-tail.ts';
import { type Run, reportProblem } from './run.ts';

const MAX_NOTE_CHARS = 2000;

/**
 * Lets the sources catch up after a step's calls. What has gone wrong with them meanwhile is added to the
 * last result: a model that has just written a tool has no other way to learn why it is missing.
 */
export async function refreshTools(run: Run): Promise<void> {
  const { registry, conversation } = run.agent;
  await registry.refresh();
  const fresh = registry.problems.filter((problem) => reportProblem(run, problem));
  const last = conversation.messages.at(-1);
  if (!fresh.length || last?.role !== 'tool') return;
  const lines = fresh.map(({ source, message }) =>
    message.startsWith(source) ? message : `${source}: ${message}`,
  );
  const text = `[New problems with your tools]\n${headAndTail(lines.join('\n'), MAX_NOTE_CHARS)}`;
  const told = { ...last, content: [...last.content, { type: 'text' as const, text }] };
  conversation.replace([...conversation.messages.slice(0, -1), told], 'edited');
}
