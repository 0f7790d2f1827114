import { handLoop } from './hand-loop.js';

const http = process.getBuiltinModule('node:http');

export function run(work) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${work.apiKey}` };
  return handLoop(work, async function* (body) {
    const answer = await new Promise((resolve, reject) => {
      const request = http.request(`${work.baseURL}/chat/completions`, { method: 'POST', headers }, resolve);
      request.on('error', reject).end(JSON.stringify(body));
    });
    let pending = '';
    for await (const text of answer.setEncoding('utf8')) {
      const events = (pending + text).split('\n\n');
      pending = events.pop();
      for (const event of events) if (event !== 'data: [DONE]') yield JSON.parse(event.slice(6));
    }
  });
}
