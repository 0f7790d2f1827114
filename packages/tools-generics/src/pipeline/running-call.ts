import type { CallReview, Verdict } from '../approval/approval.ts';
import { type AgentHandle, detachedAgent } from '../conversation/agent-handle.ts';
import type { Json } from '../json/json.ts';
import type { CallContext, Progress, Question } from '../tool/call-context.ts';
import { type ErrorCode, type ToolError, toolError } from '../tool/tool-error.ts';
import { type CallScope, limitOf, type ToolRequest } from './call-scope.ts';
import { onAbort } from './on-abort.ts';

/** Timers fire at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const CANCELLED = 'The call was cancelled while it ran. It may have done part of its work.';

export interface CallSetting {
  request: ToolRequest;
  scope: CallScope;
  confirm(review: CallReview, signal: AbortSignal): Verdict | Promise<Verdict>;
  /** Told once, if the call runs out of time or is cancelled. */
  onStop(error: ToolError): void;
}

/** The clock and the context of one call. Its methods are bound, so a tool may destructure them. */
export class RunningCall implements CallContext {
  readonly #setting: CallSetting;
  readonly #stopListening: (() => void) | undefined;
  #outputSoFar: (() => string) | undefined;
  // The signal and the handle are made on first use: most calls need neither.
  #controller: AbortController | undefined;
  #agent: AgentHandle | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #pauses = 0;
  #ended = false;

  constructor(setting: CallSetting) {
    this.#setting = setting;
    const { signal } = setting.scope;
    this.#stopListening = signal && onAbort(signal, () => this.#stop('cancelled', CANCELLED));
    this.#restartClock();
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get agent(): AgentHandle {
    this.#agent ??= boundToCall(this.#setting.scope.agent ?? detachedAgent(), this);
    return this.#agent;
  }

  readonly progress = (update: string | Progress = {}): void => {
    if (this.#ended) return;
    this.#restartClock();
    const { request, scope } = this.#setting;
    const progress = typeof update === 'string' ? { message: update } : update;
    scope.onEvent?.({ type: 'call_progress', request, progress });
  };

  readonly log = (text: string): void => {
    const { request, scope } = this.#setting;
    if (!this.#ended) scope.onEvent?.({ type: 'call_log', request, text });
  };

  readonly keepOutput = (read: () => string): void => {
    this.#outputSoFar = read;
  };

  readonly ask = (question: string | Question): Promise<Json | undefined> => {
    const asked = typeof question === 'string' ? { message: question } : question;
    return this.pause(async () => this.#setting.scope.ask?.(asked, this.signal));
  };

  readonly confirm = (review: CallReview): Promise<Verdict> =>
    this.pause(async () => this.#setting.confirm(review, this.signal));

  readonly pause = async <T>(work: () => Promise<T>): Promise<T> => {
    this.#pauses++;
    this.#restartClock();
    try {
      return await work();
    } finally {
      this.#pauses--;
      this.#restartClock();
    }
  };

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#stopListening?.();
  }

  #restartClock(): void {
    clearTimeout(this.#timer);
    const timeoutMs = limitOf(this.#setting.scope, 'timeoutMs');
    if (this.#ended || this.#pauses > 0 || timeoutMs <= 0) return;
    this.#timer = setTimeout(
      () => {
        const { name } = this.#setting.request;
        this.#stop(
          'timeout',
          `${name} gave no result or progress within ${timeoutMs / 1000} s, and was stopped.`,
        );
      },
      Math.min(timeoutMs, LONGEST_TIMER_MS),
    );
  }

  #describeOutput(): string {
    try {
      const output = this.#outputSoFar?.();
      return output ? `\nIts output so far:\n${output}` : '';
    } catch {
      // The call must stop all the same.
      return '';
    }
  }

  #stop(code: ErrorCode, message: string): void {
    this.end();
    const error = toolError(message + this.#describeOutput(), code);
    this.#setting.onStop(error);
    this.#controller ??= new AbortController();
    this.#controller.abort(error);
  }
}

/** A view of a handle whose nested runs stop the call's clock, and end when the call is cancelled. */
function boundToCall(agent: AgentHandle, call: CallContext): AgentHandle {
  return {
    get system() {
      return agent.system;
    },
    set system(text) {
      agent.system = text;
    },
    get history() {
      return agent.history;
    },
    set history(messages) {
      agent.history = messages;
    },
    identity: agent.identity,
    flushHistory: () => agent.flushHistory(),
    run: (prompt, { signal } = {}) =>
      call.pause(() =>
        agent.run(prompt, { signal: signal ? AbortSignal.any([signal, call.signal]) : call.signal }),
      ),
    duplicate: () => boundToCall(agent.duplicate(), call),
  };
}
