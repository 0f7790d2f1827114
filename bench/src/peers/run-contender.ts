import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CONTENDERS, INSTALLED } from './install-peers.ts';
import { startModelServer } from './model-server.ts';
import { ANSWER, type Work } from './work.ts';

/** By the name of its file in ./contenders. A floor is a hand loop, which checks and records nothing. */
export const LINE_UP = {
  toolspan: { label: 'toolspan', role: 'subject' },
  pi: { label: 'pi', role: 'peer' },
  ai: { label: 'AI SDK', role: 'peer' },
  'openai-agents': { label: 'OpenAI Agents', role: 'peer' },
  'openai-sdk': { label: 'hand loop, openai', role: 'floor' },
  'node-http': { label: 'hand loop, node:http', role: 'floor' },
} as const;

export type Contender = keyof typeof LINE_UP;

export interface Sample {
  firstRequestMs: number;
  stepMs: number;
  stepCpuMs: number;
  peakMiB: number;
}

interface Report {
  text: string;
  startedNs: string;
  cpuAtCalls: number[];
  peakKiB: number;
}

/** No key, proxy, compile cache or Node option of the user's reaches a contender. */
export const BARE_ENV = { SystemRoot: process.env.SystemRoot };

/** Does the work once, in a new process, and throws unless all of it was done. */
export async function runContender(node: string, contender: Contender, work: Work): Promise<Sample> {
  const server = await startModelServer(work);
  try {
    const script = join(contender === 'toolspan' ? CONTENDERS : INSTALLED, 'run.js');
    const args = [script, contender, JSON.stringify({ ...work, baseURL: server.baseURL })];
    const { stdout } = await promisify(execFile)(node, args, { env: BARE_ENV });
    const { text, startedNs, cpuAtCalls, peakKiB }: Report = JSON.parse(stdout);
    server.check();
    assert.equal(text, ANSWER);
    assert.equal(cpuAtCalls.length, work.steps, 'the number of calls');
    const arrivals = server.arrivalsNs.map((time) => Number(time - BigInt(startedNs)) / 1e6);
    return {
      firstRequestMs: arrivals[0] ?? Number.NaN,
      stepMs: meanGap(arrivals),
      stepCpuMs: meanGap(cpuAtCalls),
      peakMiB: peakKiB / 1024,
    };
  } catch (cause) {
    throw new Error(`${contender} did not do ${JSON.stringify(work)}.`, { cause });
  } finally {
    server.close();
  }
}

function meanGap(times: number[]): number {
  return ((times.at(-1) ?? Number.NaN) - (times[0] ?? Number.NaN)) / (times.length - 1);
}
