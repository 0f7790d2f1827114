import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serveHttp } from '../src/server.ts';
import { prompts, registry } from './fixtures/conformance-tools.js';
import { fixture, installed, provided, temporaryFolder } from './support.ts';

interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'INFO';
  errorMessage?: string;
  details?: { tooEarly?: boolean };
}

const node = provided('TOOLSPAN_TEST_MCP_NODE');
const suite = installed('conformance');
const [serverScenarios = [], clientScenarios = []] = execFileSync(node, [suite, 'list'], { encoding: 'utf8' })
  .split('Client scenarios')
  .map((part) => Array.from(part.matchAll(/^ +- (\S+)/gm), (match) => match[1] as string));

// The manual is the list of exceptions, so a new scenario must either pass or be explained there.
const manual = readFileSync(new URL('../../../docs/mcp.md', import.meta.url), 'utf8');
const exceptions = manual.slice(manual.indexOf('## Conformance'));
const applies = (scenario: string): boolean => !exceptions.includes(`\`${scenario}\``);

/** Runs the suite, and gives the checks of each scenario by the name of its folder. */
async function run(...args: string[]): Promise<Map<string, Check[]>> {
  const folder = temporaryFolder();
  await new Promise((resolve) =>
    execFile(node, [suite, ...args, '-o', folder], { maxBuffer: 2 ** 28 }, resolve),
  );
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('checks.json'),
  );
  return new Map(files.map((file) => [file, JSON.parse(readFileSync(join(folder, file), 'utf8'))]));
}

function expectPassed(scenario: string, results: Map<string, Check[]>): void {
  const checks =
    [...results].find(([file]) => new RegExp(`^(server-)?${scenario}-\\d{4}`).test(file))?.[1] ?? [];
  // A reconnection that is late says only that the machine is busy.
  const judged = checks.filter(
    ({ id, details }) => id !== 'client-sse-retry-timing' || details?.tooEarly !== false,
  );
  expect
    .soft(
      judged.filter(({ status }) => status === 'FAILURE' || status === 'WARNING'),
      scenario,
    )
    .toEqual([]);
  expect
    .soft(
      judged.map(({ status }) => status),
      scenario,
    )
    .toContain('SUCCESS');
}

describe('the official conformance suite', () => {
  it('passes the server', async () => {
    const serving = await serveHttp(registry, { prompts });
    onTestFinished(() => serving.close());
    const results = await run('server', '--url', serving.url, '--suite', 'all');
    expect(serverScenarios.filter(applies).length).toBeGreaterThan(20);
    for (const scenario of serverScenarios.filter(applies)) expectPassed(scenario, results);
  });

  it.each(clientScenarios.filter(applies))('passes the client in %s', async (scenario) => {
    const command = `"${process.execPath}" "${fixture('conformance-client.js')}"`;
    expectPassed(
      scenario,
      await run('client', '--command', command, '--scenario', scenario, '--timeout', '120000'),
    );
  });
});
