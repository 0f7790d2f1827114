import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { COMMAND, sandbox, sandboxWithModel } from './command.ts';
import { startInspector } from './inspector.ts';

async function startCollector(status = 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({
      url: request.url,
      type: request.headers['content-type'],
      body: String(await buffer(request)),
    });
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { posts, env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` } };
}

const NESTING = `def _load_pytool(given):
    global agent
    agent = given

def ask():
    return agent.req_loop("private question")
`;
const CALL = ['call', 'current_datetime'];

it("sends a run's spans before it exits, with a Python tool's nested run under its call", async () => {
  const { posts, env } = await startCollector();
  const { server, run } = await sandboxWithModel({ 'ask.py': NESTING });
  server.script({ calls: [{ name: 'ask', input: {} }] }, 'private inner', 'private outer');
  await run(['private prompt', '--only', '--pytool', 'ask.py'], {
    env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_SERVICE_NAME: 'shop' },
  });

  const spans = posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const pathOf = (span) =>
    span ? `${pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId))}/${span.name}` : '';
  const [outer, inner] = [
    '/invoke_agent toolspan',
    '/invoke_agent toolspan/execute_tool ask/invoke_agent toolspan',
  ];
  expect(spans.map(pathOf)).toEqual([
    `${outer}/chat test`,
    `${inner}/chat test`,
    inner,
    `${outer}/execute_tool ask`,
    `${outer}/chat test`,
    outer,
  ]);
  expect(posts[0].body).toContain('"shop"');
  expect(JSON.stringify(posts)).not.toContain('private');
});

it('speaks protobuf by default, and adds content when asked to', async () => {
  const { posts, env } = await startCollector();
  await sandbox({}, { ...env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' }).run(CALL);
  expect(posts).toEqual([
    {
      url: '/v1/traces',
      type: 'application/x-protobuf',
      body: expect.stringContaining('gen_ai.tool.call.result'),
    },
  ]);
});

describe('a call that no run makes has one span', () => {
  const TOOL = ['-t', 'current_datetime'];
  async function traced(files = {}) {
    const { posts, env } = await startCollector();
    const spans = () =>
      posts.flatMap(({ body }) => body.match(/execute_tool current_datetime/g) ?? []).length;
    return { box: sandbox(files, env), spans };
  }

  it('in a batch', async () => {
    const { box, spans } = await traced({ 'rows.jsonl': '{}\n{}\n' });
    await box.run(['batch', 'rows.jsonl', '--out', 'out.jsonl', '--call', 'current_datetime', ...TOOL]);
    expect(spans()).toBe(2);
  });

  it('under serve', async () => {
    const { box, spans } = await traced();
    const { output } = box.start(['serve', '--http', '0', ...TOOL], {
      env: { OTEL_BSP_SCHEDULE_DELAY: '10' },
    });
    await expect.poll(() => output.stderr, { timeout: 55_000 }).toContain('http:');
    const url = /http:\S+/.exec(output.stderr)[0];
    await sandbox().run([...CALL, '--only', '--mcp', url]);
    await expect.poll(spans, { timeout: 55_000 }).toBe(1);
  });

  it('in the inspector', async () => {
    const { box, spans } = await traced();
    const { url, token, child, ended } = await startInspector(box, TOOL);
    const body = JSON.stringify({ id: '1', name: 'current_datetime', input: {} });
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    await (await fetch(`${url.origin}/api/call`, { method: 'POST', headers, body })).text();
    child.kill('SIGINT');
    await ended;
    expect(spans()).toBe(1);
  });
});

it('only warns if the collector refuses', async () => {
  const { env } = await startCollector(400);
  expect(await sandbox({}, env).run(CALL)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('The spans were not sent'),
  });
});

it('loads nothing of OpenTelemetry when it is off', async () => {
  const { env } = await startCollector();
  const { run } = sandbox({}, { ...env, NODE_DEBUG: 'esm' });
  const dist = dirname(COMMAND);
  const chunks = readdirSync(dist).filter(
    (name) => name.endsWith('.js') && /#region .*@opentelemetry/.test(readFileSync(join(dist, name), 'utf8')),
  );
  async function loads(env) {
    const { stderr } = await run(CALL, { env });
    return chunks.some((name) => stderr.includes(name));
  }
  expect([
    await loads({ OTEL_SDK_DISABLED: 'true' }),
    await loads({ OTEL_EXPORTER_OTLP_ENDPOINT: '' }),
    await loads({}),
  ]).toEqual([false, false, true]);
});
