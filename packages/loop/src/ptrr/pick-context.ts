import { formatUsableTools, type Message, type ToolDefinition, textOf } from '@toolspan/tools-generics';
import { callsOf, mendHistory } from '../history/mend-history.ts';
import { isPinned } from '../history/pinned.ts';
import type { Run } from '../run/run.ts';
import { startOf } from '../search/search-tool.ts';

/** Up to this many tools are always shown in full. */
const FEW_TOOLS = 5;
const SUMMARY_CHARS = 160;
/** These stay even if they must be summed: a step that the model can't see, it tends to do again. */
const RECENT_STEPS = 4;

/** The tools that a step's output may use: those that its notes name and those last called. If none is named, all. */
export function pickTools(
  run: Run,
  tools: readonly ToolDefinition[],
  notes: string,
): readonly ToolDefinition[] {
  const named = namedIn(notes, tools);
  if (tools.length <= FEW_TOOLS || !named.length) return tools;
  const lastStep = run.agent.conversation.messages.findLast((message) => message.role === 'assistant');
  const called = callsOf(lastStep).map((call) => call.name);
  const picked = tools.filter((tool) => named.includes(tool) || called.includes(tool.name));
  if (picked.length < tools.length) {
    run.emit({
      type: 'failsafe',
      kind: 'pick_context',
      message: `Picked ${picked.length} of ${tools.length} tools.`,
    });
  }
  return picked;
}

/** The picked tools in full. Before any are picked, a line for each is enough to choose by. */
export function describeTools(
  tools: readonly ToolDefinition[],
  picked: readonly ToolDefinition[] | undefined,
): string {
  if (picked || tools.length <= FEW_TOOLS) return formatUsableTools(picked ?? tools);
  return tools
    .map(({ name, description }) => `- ${name}: ${startOf(description.replace(/\s+/g, ' '), SUMMARY_CHARS)}`)
    .join('\n');
}

export function namedIn(text: string, tools: readonly ToolDefinition[]): ToolDefinition[] {
  const escaped = (name: string): string => name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return tools.filter(({ name }) => new RegExp(`(?<!\\w)${escaped(name)}(?!\\w)`, 'i').test(text));
}

/**
 * As much of a history as fits the room. The prompt, the latest steps and pinned results always stay. Then come
 * the other steps of this run, newest first, and the earlier exchanges that share most words with the task.
 */
export async function pickHistory(
  run: Run,
  messages: readonly Message[],
  task: string,
  room: number,
): Promise<readonly Message[]> {
  const size = (some: readonly Message[]): number => run.agent.window.tokensOf({ messages: some });
  if (size(messages) <= room) return messages;

  const promptAt = Math.max(
    messages.findLastIndex((message) => message.role === 'user'),
    0,
  );
  const earlier = splitBefore(messages.slice(0, promptAt), (message) => message.role === 'user').flatMap(
    (exchange) =>
      exchange.some(isPinned) ? splitBefore(exchange, (message) => message.role !== 'tool') : [exchange],
  );
  const current = splitBefore(messages.slice(promptAt), (message) => message.role !== 'tool');
  const parts = [...earlier, ...current];
  const kept = new Set([
    ...current.slice(0, 1),
    ...current.slice(-RECENT_STEPS),
    ...parts.filter((part) => part.some(isPinned)),
  ]);

  const { rankTexts } = await import(/* webpackMode: "eager" */ '../search/keyword-index.ts');
  const texts = earlier.map((part) => part.map((message) => textOf(message, '\n')).join('\n'));
  const related = rankTexts(task, texts).map((place) => earlier[place] as Message[]);
  let tokens = size([...kept].flat());
  for (const part of [...current.toReversed(), ...earlier.slice(-1), ...related]) {
    if (kept.has(part) || tokens + size(part) > room) continue;
    kept.add(part);
    tokens += size(part);
  }

  const picked = parts.filter((part) => kept.has(part)).flat();
  if (picked.length < messages.length) {
    run.emit({
      type: 'failsafe',
      kind: 'pick_context',
      message: `Picked ${picked.length} of ${messages.length} messages.`,
    });
  }
  return mendHistory(picked);
}

function splitBefore(messages: readonly Message[], startsPart: (message: Message) => boolean): Message[][] {
  const parts: Message[][] = [];
  for (const message of messages) {
    if (startsPart(message) || !parts.length) parts.push([]);
    parts.at(-1)?.push(message);
  }
  return parts;
}
