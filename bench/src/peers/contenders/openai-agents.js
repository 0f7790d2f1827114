import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { z } from 'zod';

// Its traces would otherwise be sent to OpenAI.
setTracingDisabled(true);

export async function run({ baseURL, apiKey, model, system, prompt, tools, maxSteps }) {
  const agent = new Agent({
    name: 'bench',
    model,
    instructions: system,
    tools: tools.map(({ name, description, zodParameters, execute }) =>
      tool({ name, description, parameters: zodParameters(z), execute }),
    ),
  });
  const modelProvider = new OpenAIProvider({ baseURL, apiKey, useResponses: false });
  const runner = new Runner({ modelProvider, tracingDisabled: true });
  const result = await runner.run(agent, prompt, { stream: true, maxTurns: maxSteps });
  let text = '';
  for await (const piece of result.toTextStream()) text += piece;
  await result.completed;
  return text;
}
