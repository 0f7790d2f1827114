import { AsyncLocalStorage } from 'node:async_hooks';
import { type Context, context, type Span, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';

export interface Settings {
  tracer: Tracer;
  content: boolean;
  agentName: string;
}

/** Where the running code stands: in which call, and in which run that was started there. */
interface Place {
  call?: Context | undefined;
  run?: { span: Span; context: Context; ended: boolean };
}

/** Our own, so that spans find their parents even if the application has registered no context manager. */
export const place: AsyncLocalStorage<Place> = new AsyncLocalStorage();

/** The parent of a run: the application's active span, or else the call that starts it. */
export function aroundRun(): Context {
  const active = context.active();
  return trace.getSpan(active) ? active : (place.getStore()?.call ?? active);
}

/** The parent of a request or a call: its run, if it has one. */
export function aroundStep(): Context {
  const run = place.getStore()?.run;
  return run && !run.ended ? run.context : aroundRun();
}

/** A message may quote a prompt or a result, so it counts as content. */
export function markFailed(
  span: Span,
  { code, message }: { code: string; message: string },
  settings: Settings,
): void {
  span.setAttribute('error.type', code);
  span.setStatus({ code: SpanStatusCode.ERROR, ...(settings.content && { message }) });
}
