import { AsyncResource } from 'node:async_hooks';
import { type CallContext, type Json, toolError } from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { AgentBridge, type Duplicates } from './agent-bridge.ts';
import { HostProcess } from './host-process.ts';
import type { FirstPrompts } from './load-edits.ts';
import type { HostMessage, Question, Result } from './protocol.ts';

/** What a request needs of a call's context. A load, and a call outside the pipeline, make their own. */
export type Caller = Pick<CallContext, 'agent' | 'log' | 'progress'>;

/** `main` waits for Python's main thread, `any` takes it if it is free, and `side` leaves it alone. */
export type Lane = 'main' | 'any' | 'side';

export interface ConnectionSetting {
  python: string;
  cwd: string;
  firstPrompts: FirstPrompts;
  log(text: string): void;
  onRead(file: string, data: string): void;
  /** The process ended unasked. `told` says whether a request failed with that news. */
  onCrash(how: string, told: boolean): void;
}

/** The process ended before it answered. */
export interface Ended {
  how: string;
  output: string;
  started: boolean;
}

interface Pending {
  caller: Caller;
  /** The caller's async context. Messages arrive in that of whoever started the process. */
  origin: AsyncResource;
  onMain: boolean;
  settle(outcome: Result | Ended): void;
  bridge?: AgentBridge;
  abandoned?: boolean;
  printedChars: number;
}

const EXIT_GRACE_MS = 1500;
const STUCK_GRACE_MS = 300;
/** Whoever is shown it may keep it, as a browser or an MCP client's queue does. */
const MAX_PRINTED_CHARS = 1_000_000;

/** The requests in flight on one host process. */
export class Connection {
  readonly ended: Promise<void>;
  /** False once it has ended, or is to end. */
  open = true;
  readonly #setting: ConnectionSetting;
  readonly #process: HostProcess;
  readonly #pending = new Map<number, Pending>();
  readonly #duplicates: Duplicates = { last: 0, states: new Map() };
  #end: Ended | undefined;
  #lastId = 0;
  #onMain = 0;
  #nestedRuns = 0;

  constructor(setting: ConnectionSetting) {
    this.#setting = setting;
    this.#process = new HostProcess(setting.python, setting.cwd, {
      onMessage: (message) => this.#receive(message),
      onOutput: (text) => {
        const [only, other] = this.#pending.values();
        this.#log(other ? undefined : only, text);
      },
      onEnd: (how, output) => this.#onEnd({ how, output, started: this.#process.ready }),
    });
    this.ended = this.#process.ended;
  }

  /** Sends a request, and gives its id. `settle` is called once, and never before this returns. */
  request(request: object, lane: Lane, caller: Caller, settle: Pending['settle']): number {
    const id = ++this.#lastId;
    const end = this.#end;
    if (end) {
      queueMicrotask(() => settle(end));
      return id;
    }
    // Waiting for the main thread could deadlock while it waits for a nested run.
    const onMain = lane !== 'side' && (this.#onMain === 0 || (lane === 'main' && this.#nestedRuns === 0));
    this.#process.send({ id, ...request }, onMain);
    if (onMain) this.#onMain++;
    this.#pending.set(id, {
      caller,
      origin: new AsyncResource('PythonRequest'),
      onMain,
      settle,
      printedChars: 0,
    });
    this.#process.hold(true);
    return id;
  }

  /** Asks a request to stop. It is still settled if it does, but nothing waits for it any more. */
  cancel(id: number): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    pending.abandoned = true;
    this.#process.send({ op: 'cancel', id });
    this.#afterRequest();
  }

  /** Ends the process once the requests in flight have finished. */
  retire(): void {
    this.open = false;
    this.#afterRequest();
  }

  close(): Promise<void> {
    this.open = false;
    return this.#process.stop(this.#pending.size ? STUCK_GRACE_MS : EXIT_GRACE_MS);
  }

  #afterRequest(): void {
    for (const pending of this.#pending.values()) if (!pending.abandoned) return;
    if (this.open) this.#process.hold(false);
    else void this.close();
  }

  #receive(message: HostMessage): void {
    if (message.op === 'read') {
      this.#setting.onRead(message.file, message.data);
      return;
    }
    const pending = this.#pending.get(message.id);
    if (message.op === 'log') this.#log(pending, message.text);
    else if (message.op === 'progress') pending?.caller.progress(message.update);
    else if (message.op === 'ask') void this.#reply(message.ask, message.question, pending);
    else if (pending) {
      this.#pending.delete(message.id);
      if (pending.onMain) this.#onMain--;
      pending.settle(message);
      this.#afterRequest();
    }
  }

  #log(pending: Pending | undefined, text: string): void {
    const room = MAX_PRINTED_CHARS - (pending?.printedChars ?? 0);
    if (room < 0) return;
    if (pending) pending.printedChars += text.length + 1;
    const shown =
      text.length < room ? text : `${text.slice(0, room)}\n[The rest of what it prints is not shown.]`;
    if (pending && !pending.abandoned) pending.caller.log(shown);
    else this.#setting.log(shown);
  }

  async #reply(id: number, question: Question, pending: Pending | undefined): Promise<void> {
    if (question.what === 'run') this.#nestedRuns++;
    try {
      if (!pending || pending.abandoned) throw toolError('The call that this work belongs to has ended.');
      const { agent } = pending.caller;
      pending.bridge ??= new AgentBridge(agent, this.#duplicates, this.#setting.firstPrompts.of(agent));
      const value: Json = await pending.origin.runInAsyncScope(
        pending.bridge.answer,
        pending.bridge,
        question,
      );
      this.#process.send({ op: 'reply', id, value });
    } catch (error) {
      this.#process.send({ op: 'reply', id, error: messageOf(error) });
    } finally {
      if (question.what === 'run') this.#nestedRuns--;
    }
  }

  #onEnd(end: Ended): void {
    const waiting = [...this.#pending.values()];
    const crashed = this.open;
    this.open = false;
    this.#end = end;
    this.#pending.clear();
    const told = waiting.some((pending) => !pending.abandoned);
    if (crashed) this.#setting.onCrash(end.how, told);
    for (const pending of waiting) pending.settle(end);
  }
}
