import type { AgentHandle, Json, Message } from '@toolspan/tools-generics';
import { readHistory, type ShownItem, showHistory } from './history-items.ts';
import { fillSystem } from './load-edits.ts';
import type { Question } from './protocol.ts';

/** One conversation, and what Python last saw of it. */
interface View {
  conversation: Pick<AgentHandle, 'system' | 'history'>;
  shown?: ShownItem[];
  shownSystem?: string;
}

/** The duplicates of one process. They are plain data, so one can outlast the call or the load that made it. */
export interface Duplicates {
  last: number;
  states: Map<number, View>;
}

/** Answers what Python asks of the agent handle during one call. */
export class AgentBridge {
  readonly #agent: AgentHandle;
  readonly #ofRun: View;
  readonly #duplicates: Duplicates;
  readonly #fillSystem: (text: string) => string;

  /** `firstPrompt` takes the place of the system prompt that Python read at load, wherever that comes back. */
  constructor(agent: AgentHandle, duplicates: Duplicates, firstPrompt: string) {
    this.#agent = agent;
    this.#ofRun = { conversation: agent };
    this.#duplicates = duplicates;
    this.#fillSystem = (text) => fillSystem(text, firstPrompt);
  }

  async answer(question: Question): Promise<Json> {
    const { states } = this.#duplicates;
    for (const number of question.dropped) states.delete(number);
    const view = states.get(question.of) ?? this.#ofRun;
    const { conversation } = view;
    switch (question.what) {
      case 'read_system':
        view.shownSystem = this.#fillSystem(conversation.system);
        return view.shownSystem;
      case 'write_system':
        writeSystem(view, this.#fillSystem(question.text));
        return null;
      case 'read_history':
        view.shown = showHistory(conversation.history);
        return view.shown.map(({ item }) => item);
      case 'write_history':
        writeHistory(view, question.items, question.origins);
        return null;
      case 'flush_history':
        if (view === this.#ofRun) this.#agent.flushHistory();
        else conversation.history = [];
        view.shown &&= [];
        return null;
      case 'duplicate': {
        const { system, history } = view === this.#ofRun ? this.#agent.duplicate() : conversation;
        states.set(++this.#duplicates.last, { conversation: { system, history: [...history] } });
        return this.#duplicates.last;
      }
      case 'run':
        return view === this.#ofRun
          ? this.#agent.run(question.prompt)
          : this.#runDuplicate(view, question.prompt);
    }
  }

  async #runDuplicate({ conversation }: View, prompt: string): Promise<string> {
    const before = conversation.history;
    const duplicate = this.#agent.duplicate();
    duplicate.system = this.#fillSystem(conversation.system);
    duplicate.history = [...before];
    const answer = await duplicate.run(prompt);
    conversation.history = merge(before, duplicate.history, conversation.history);
    return answer;
  }
}

/** `+=` is a read and a write. If another call wrote between the two, both additions are kept. */
function writeSystem(view: View, text: string): void {
  const { conversation, shownSystem: read } = view;
  const isAddition = read !== undefined && text.length > read.length && text.startsWith(read);
  const othersAdded = isAddition && conversation.system.startsWith(read);
  conversation.system = othersAdded ? conversation.system + text.slice(read.length) : text;
  view.shownSystem = text;
}

function writeHistory(view: View, items: Json[], origins: (number | null)[]): void {
  const { conversation } = view;
  const before = view.shown ?? showHistory(conversation.history);
  const { history, shown } = readHistory(items, origins, before);
  const base = before.map(({ message }) => message);
  conversation.history = merge(base, history, conversation.history);
  view.shown = shown;
}

/** An edit of `base`, with whatever calls beside it have added or removed in the meantime. */
function merge(base: readonly Message[], edited: readonly Message[], current: readonly Message[]): Message[] {
  const inBase = new Set(base);
  const inCurrent = new Set(current);
  const kept = edited.filter((message) => !inBase.has(message) || inCurrent.has(message));
  return [...kept, ...current.filter((message) => !inBase.has(message))];
}
