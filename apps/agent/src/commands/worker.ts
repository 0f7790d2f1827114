import { Throttle } from '@toolspan/batch';
import type { Invocation } from '../cli/commands.ts';
import { note, warn } from '../terminal/output.ts';
import { optionalTemporal, runSettings, temporalAddress } from '../wiring/batches/temporal.ts';
import { callHandles } from '../wiring/calls/call-handle.ts';
import { openModel } from '../wiring/models/open-model.ts';
import { systemPrompt } from '../wiring/runs/agent-options.ts';
import { type WorkspaceOptions, withWorkspace } from '../wiring/workspace.ts';

export async function run(invocation: Invocation): Promise<number> {
  const { flags, signal } = invocation;
  const address = temporalAddress(flags);
  const { runWorker } = await optionalTemporal(import('@toolspan/temporal/worker'));
  const throttle = new Throttle(flags.rate);
  const options: WorkspaceOptions = {
    builtins: 'named',
    interactive: false,
    wrapModel: (model) => throttle.wrap(model),
  };

  await withWorkspace(invocation, options, async (workspace) => {
    const { registry, graphs, policy, callOptions } = workspace;
    await runWorker({
      ...address,
      tools: registry,
      graphs,
      model: (name) => openModel(workspace, name),
      rules: policy,
      limits: callOptions.limits,
      callTool: callOptions.callTool,
      defaults: { ...runSettings(workspace), system: systemPrompt(workspace) },
      agent: await callHandles(workspace),
      concurrency: flags.concurrency,
      signal,
      onLog: warn,
      onReady: () => note(`Working for ${address.address}. Tools: ${registry.list().length}.`),
    });
  });
  return 0;
}
