import type { AgentHandle } from '@toolspan/tools-generics';
import type { Workspace } from '../workspace.ts';

/**
 * For calls that no run makes: a maker of the agent handle that each one gets. Its history is empty.
 * Unless a model is named it makes none, and a tool that tries to run a prompt is told so.
 */
export async function callHandles(workspace: Workspace): Promise<() => AgentHandle | undefined> {
  if (!workspace.modelName) return () => undefined;
  const [{ createAgent }, { agentOptions }, { lazyModel }] = await Promise.all([
    import('@toolspan/loop'),
    import('../runs/agent-options.ts'),
    import('../models/open-model.ts'),
  ]);
  return createAgent(agentOptions(workspace, lazyModel(workspace))).handle;
}
