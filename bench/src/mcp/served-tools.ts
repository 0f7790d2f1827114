// What `toolspan serve` offers under load. `memory` reports on the server's own process.
import { type Tool, wrapMCPTool } from '@toolspan/tools-generics';

export const echo: Tool = wrapMCPTool({
  name: 'echo',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  handler: ({ text }) => text,
});

export const memory: Tool = wrapMCPTool({
  name: 'memory',
  async handler() {
    // The second pass collects what the first one's finalizers let go of.
    for (let pass = 0; pass < 2; pass++) {
      globalThis.gc?.();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return process.memoryUsage();
  },
});
