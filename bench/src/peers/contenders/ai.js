import { createOpenAI } from '@ai-sdk/openai';
import { isStepCount, streamText, tool } from 'ai';
import { z } from 'zod';

export async function run({ baseURL, apiKey, model, system, prompt, tools, maxSteps }) {
  const result = streamText({
    model: createOpenAI({ baseURL, apiKey }).chat(model),
    instructions: system,
    prompt,
    tools: Object.fromEntries(
      tools.map(({ name, description, zodParameters, execute }) => [
        name,
        tool({ description, inputSchema: zodParameters(z), execute }),
      ]),
    ),
    stopWhen: isStepCount(maxSteps),
  });
  let text = '';
  for await (const piece of result.textStream) text += piece;
  return text;
}
