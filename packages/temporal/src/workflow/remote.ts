import {
  ActivityFailure,
  defineQuery,
  proxyActivities,
  rootCause,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { GRAPH_SOURCE, type PickedTools } from '@toolspan/graph/internal';
import { type Model, ModelError, type ModelRequest } from '@toolspan/provider';
import {
  type CallScope,
  callTool,
  type RegisteredTool,
  type ToolRequest,
  type UsedTool,
} from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { checkSize } from '../payload.ts';
import { type Activities, type AgentFacts, HELD_REQUEST, type Scope } from '../protocol.ts';

/** Temporal ends a workflow at 50 MB or 51,200 events. Stopping short of that keeps the row's result. */
const MAX_HISTORY = { bytes: 40_000_000, events: 45_000 };
const INLINE_CHARS = 8000;
/** Even if each character is escaped, a page stays under the limit of a payload. */
const PAGE_CHARS = 250_000;

// The calls' own limits end a slow activity. Only a worker's silence makes Temporal try another.
const activities: Activities = proxyActivities<Activities>({
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '10 s',
  retry: { maximumAttempts: 10 },
});

/** Runs an activity. Whatever goes wrong becomes a plain error, which the loop takes as it takes any. */
export async function act<T>(activity: (all: Activities) => Promise<T>): Promise<T> {
  const { historySize, historyLength } = workflowInfo();
  if (historySize > MAX_HISTORY.bytes || historyLength > MAX_HISTORY.events)
    throw new Error("The run has filled a workflow's history. Give each row less to do.");
  try {
    return await activity(activities);
  } catch (error) {
    throw new Error((error instanceof ActivityFailure && rootCause(error)) || messageOf(error));
  }
}

/**
 * A maker of models whose requests are activities. Each request repeats the whole conversation, so the history
 * would grow with the square of the steps. A large one therefore stays here, and its activity reads it by query.
 */
export function remoteModels(): (scope: Scope, facts: AgentFacts) => Model {
  const held = new Map<number, string>();
  let count = 0;
  setHandler(
    defineQuery<string, [number, number]>(HELD_REQUEST),
    (id, page) => held.get(id)?.slice(page * PAGE_CHARS, (page + 1) * PAGE_CHARS) ?? '',
  );

  async function* stream(
    scope: Scope,
    { signal, tools, ...rest }: ModelRequest,
  ): ReturnType<Model['stream']> {
    const offered = tools?.map(({ name, description, inputSchema, examples }) => ({
      name,
      description,
      inputSchema,
      examples,
    }));
    const request = { ...rest, tools: offered };
    const text = JSON.stringify(request);
    const id = count++;
    held.set(id, text);
    const sent =
      text.length > INLINE_CHARS ? { held: id, pages: Math.ceil(text.length / PAGE_CHARS) } : { request };
    const reply = await act(({ requestReply }) => requestReply(scope, sent)).finally(() => held.delete(id));
    if ('error' in reply) throw new ModelError(reply.error.code, reply.error.message);
    yield* reply.events;
  }

  return (scope, { model }) => ({ id: 'none', ...model, stream: (request) => stream(scope, request) });
}

/** Tools that can be listed here, and that only a worker can run. */
export function remoteTools(scope: Scope, { tools, prepares }: AgentFacts): PickedTools {
  const listed = tools.map((tool) => ({ ...tool, scope })) as unknown as RegisteredTool[];
  return {
    list: () => listed,
    async prepare(agent) {
      if (!prepares) return;
      const start = checkSize({ system: agent.system, history: agent.history }, 'The system prompt');
      Object.assign(agent, await act(({ prepare }) => prepare(scope, start)));
    },
  };
}

/** Makes a call as an activity. Tool search and nested nodes are part of the run, and stay in the workflow. */
export function routeCall(request: ToolRequest, callScope: CallScope): Promise<UsedTool> {
  const tool = callScope.registry.getTool(request.name) as (RegisteredTool & { scope: Scope }) | undefined;
  if (!tool || tool.source === GRAPH_SOURCE || tool.source === 'tool search')
    return callTool(request, callScope);
  return remoteCall(tool.scope, request);
}

export function remoteCall(scope: Scope, request: ToolRequest): Promise<UsedTool> {
  return act(({ callTool }) => callTool(scope, checkSize(request, "The call's input"))).catch((error) => ({
    tool: request.name,
    input: null,
    error: { code: 'unavailable', message: messageOf(error) },
    durationMs: 0,
    repairs: [],
  }));
}
