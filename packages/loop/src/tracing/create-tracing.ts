import { type TracerProvider, trace } from '@opentelemetry/api';
import type { Model } from '@toolspan/provider';
import { callTool } from '@toolspan/tools-generics';
import type { AgentEvent } from '../events.ts';
import type { AgentOptions } from '../options.ts';
import { operationAttributes, usageAttributes } from './attributes.ts';
import { aroundRun, markFailed, place, type Settings } from './spans.ts';
import { traceCall } from './trace-call.ts';
import { traceModel } from './trace-model.ts';

export interface TracingOptions {
  /** By default, the one that the application has registered. */
  tracerProvider?: TracerProvider | undefined;
  /** Puts prompts, replies, inputs, results and error messages in the spans. */
  content?: boolean | undefined;
  /** `gen_ai.agent.name`. By default, `toolspan`. */
  agentName?: string | undefined;
}

export interface Tracing {
  /** The same options, for an agent whose runs, requests and calls are spans. */
  agent<Options extends Partial<AgentOptions>>(options: Options): Options;
  /** The same model with a span for each request, for one that does not go through `agent`. */
  model(model: Model): Model;
  /** `callTool` with a span, for a call that no run makes. */
  callTool: typeof callTool;
}

/** Makes OpenTelemetry spans by the GenAI conventions. Exporting them is the application's part. */
export function createTracing({
  tracerProvider = trace.getTracerProvider(),
  content = false,
  agentName = 'toolspan',
}: TracingOptions = {}): Tracing {
  const settings = { tracer: tracerProvider.getTracer('@toolspan/loop'), content, agentName };
  return {
    callTool: traceCall(callTool, settings),
    model: (model) => traceModel(model, settings),
    agent: (options) => ({
      ...options,
      ...(options.model && { model: traceModel(options.model, settings) }),
      callTool: traceCall(options.callTool ?? callTool, settings),
      onEvent(event: AgentEvent) {
        traceRun(event, settings);
        options.onEvent?.(event);
      },
    }),
  };
}

/** Events don't say whose they are. But a run emits them from its own async context, so its span is kept there. */
function traceRun(event: AgentEvent, settings: Settings): void {
  if (event.type === 'nested') {
    traceRun(event.event, settings);
  } else if (event.type === 'run_start') {
    const { tracer, agentName } = settings;
    const attributes = {
      ...operationAttributes('invoke_agent', event.model),
      'gen_ai.agent.name': agentName,
    };
    const parent = aroundRun();
    const span = tracer.startSpan(`invoke_agent ${agentName}`, { attributes }, parent);
    const run = { span, context: trace.setSpan(parent, span), ended: false };
    place.enterWith({ call: place.getStore()?.call, run });
  } else if (event.type === 'run_end') {
    const run = place.getStore()?.run;
    if (!run) return;
    run.span.setAttributes(usageAttributes(event.result.usage));
    if (event.result.error) markFailed(run.span, event.result.error, settings);
    run.ended = true;
    run.span.end();
  }
}
