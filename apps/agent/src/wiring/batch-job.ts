import { callJob, graphJob, type Job, promptJob } from '@toolspan/batch';
import type { Graph } from '@toolspan/graph';
import { agentOptions, systemPrompt } from './agent-options.ts';
import { callHandles } from './call-handle.ts';
import { givenInputs } from './graph-inputs.ts';
import { openModel } from './open-model.ts';
import type { Workspace } from './workspace.ts';

/** What the flags say to do with each row, in this process. */
export async function localJob(workspace: Workspace): Promise<Job> {
  const { flags, registry, callOptions } = workspace;
  if (flags.call !== undefined)
    return callJob(flags.call, {
      ...callOptions,
      registry,
      agent: await callHandles(workspace),
      callTool: workspace.tracing?.callTool,
    });
  if (flags.prompt !== undefined)
    return withSettings(
      promptJob(flags.prompt, agentOptions(workspace, await openModel(workspace))),
      workspace,
    );
  const graph = workspace.graphs[0] as Graph;
  await graph.openModels();
  return withSettings(graphJob(graph, Object.fromEntries(givenInputs(flags.input))), workspace);
}

/** Makes a change to the model's name or to the user's system prompt count as another batch. */
export function withSettings<J extends Job>(job: J, workspace: Workspace): J {
  const { flags, modelName } = workspace;
  const system = (flags.system ?? flags.persona) && systemPrompt({ ...workspace, instructions: undefined });
  return { ...job, identity: [job.identity, system, flags.prompt === undefined && modelName] };
}
