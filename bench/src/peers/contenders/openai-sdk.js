import OpenAI from 'openai';
import { handLoop } from './hand-loop.js';

export function run(work) {
  const client = new OpenAI({ baseURL: work.baseURL, apiKey: work.apiKey });
  return handLoop(work, (body) => client.chat.completions.create(body));
}
