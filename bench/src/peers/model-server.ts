import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { repliesFor } from './replies.ts';
import { resultOf, type Work } from './work.ts';

export interface ModelServer {
  baseURL: string;
  /** When each request had come whole, on the clock that all processes share. */
  arrivalsNs: bigint[];
  /** Throws unless every step was made, each with the tools and the whole history. */
  check(): void;
  close(): void;
}

/** A model for one run, on loopback. It answers at once, and reads the requests only when the run is over. */
export async function startModelServer(work: Work): Promise<ModelServer> {
  const replies = repliesFor(work);
  const bodies: Buffer[][] = [];
  const arrivalsNs: bigint[] = [];
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      arrivalsNs.push(process.hrtime.bigint());
      const reply = replies[bodies.push(chunks) - 1];
      response.writeHead(reply ? 200 : 400, { 'content-type': 'text/event-stream' }).end(reply);
    });
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function check(): void {
    assert.equal(bodies.length, work.steps + 1, 'the number of requests');
    bodies.forEach((chunks, step) => {
      const { stream, tools, messages, input } = JSON.parse(Buffer.concat(chunks).toString());
      const results = (messages ?? input).filter(isResult);
      assert.equal(stream, true, 'streaming');
      assert.equal(results.length, step, `the results in request ${step + 1}`);
      if (!work.offers) assert.equal(tools.length, work.tools, `the tools in request ${step + 1}`);
      if (step) assert.ok(JSON.stringify(results.at(-1)).includes(resultOf(work, step)), `result ${step}`);
    });
  }

  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { baseURL, arrivalsNs, check, close: () => void server.close() };
}

function isResult(entry: { role?: string; type?: string }): boolean {
  return entry.role === 'tool' || entry.type === 'function_call_output';
}
