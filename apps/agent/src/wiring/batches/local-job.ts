import { callJob, graphJob, type Job, promptJob } from '@toolspan/batch';
import type { Graph } from '@toolspan/graph';
import { callHandles } from '../calls/call-handle.ts';
import { givenInputs } from '../graphs/graph-inputs.ts';
import { openModel } from '../models/open-model.ts';
import { agentOptions } from '../runs/agent-options.ts';
import type { Workspace } from '../workspace.ts';

/** What the flags say to do with each row, in this process. */
export async function localJob(workspace: Workspace): Promise<Job> {
  const { flags, registry, callOptions } = workspace;
  if (flags.call !== undefined)
    return callJob(flags.call, {
      ...callOptions,
      registry,
      agent: await callHandles(workspace),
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
  return { ...job, identity: [job.identity, flags.system, flags.prompt === undefined && modelName] };
}
