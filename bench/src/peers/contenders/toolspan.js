import { createAgent } from '@toolspan/loop';
import { openai, openaiChat } from '@toolspan/provider-openai';
import { createApprover, wrapMCPTool } from '@toolspan/tools-generics';

export async function run({ baseURL, apiKey, model, system, prompt, tools, maxSteps, format, options }) {
  const agent = createAgent({
    model: (format === 'responses' ? openai : openaiChat)(model, { baseURL, apiKey }),
    system,
    tools: tools.map(({ name, description, parameters, execute }) =>
      wrapMCPTool({ name, description, inputSchema: parameters(), handler: execute }),
    ),
    approve: createApprover({ deny: ['delete_*'], ask: ['write_*'], allow: ['look_up_*'] }),
    maxSteps,
    ...options,
  });
  let text = '';
  const { error, usedTools } = await agent.run(prompt, {
    onEvent(event) {
      if (event.type === 'text_delta') text += event.text;
    },
  });
  if (error) throw new Error(error.message);
  if (usedTools.length !== maxSteps - 1) throw new Error(`${usedTools.length} calls were recorded.`);
  return text;
}
