import { Agent } from '@earendil-works/pi-agent-core';
import { openAICompletionsApi } from '@earendil-works/pi-ai/api/openai-completions.lazy';
import { createModels, createProvider } from '@earendil-works/pi-ai/models';

export async function run({ baseURL, apiKey, model: id, system, prompt, tools }) {
  const model = {
    id,
    name: id,
    api: 'openai-completions',
    provider: 'bench',
    baseUrl: baseURL,
    reasoning: false,
    input: ['text'],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 1_000_000,
    maxTokens: 32_000,
  };
  const models = createModels();
  models.setProvider(
    createProvider({
      id: 'bench',
      auth: { apiKey: { name: 'bench', resolve: async () => ({ auth: { apiKey } }) } },
      models: [model],
      api: openAICompletionsApi(),
    }),
  );
  const agent = new Agent({
    initialState: {
      systemPrompt: system,
      model,
      tools: tools.map(({ name, description, parameters, execute }) => ({
        name,
        label: name,
        description,
        parameters: parameters(),
        execute: async (_id, input) => ({
          content: [{ type: 'text', text: await execute(input) }],
          details: {},
        }),
      })),
    },
    streamFn: models.streamSimple.bind(models),
  });
  let text = '';
  agent.subscribe(({ type, assistantMessageEvent: event }) => {
    if (type === 'message_update' && event.type === 'text_delta') text += event.delta;
  });
  await agent.prompt(prompt);
  if (agent.state.errorMessage) throw new Error(agent.state.errorMessage);
  return text;
}
