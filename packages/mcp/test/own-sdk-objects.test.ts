import { Client as Client2, InMemoryTransport } from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { describe, expect, it } from 'vitest';
import { awkwardServer } from './fixtures/awkward-server.js';
import { modernServer } from './fixtures/modern-server.js';
import { connected } from './support.ts';

describe.each([
  ['1.x', Client1, () => awkwardServer('mine')],
  ['2.x', Client2, modernServer],
])('objects of the %s SDK', (_, Client, makeServer) => {
  it('a server plugs in under its own name', async () => {
    const { source, call, names } = await connected(makeServer());
    expect(source.name).toMatch(/^(mine|modern)$/);
    await call('grow');
    await source.refresh();
    expect(names()).toContain('grown');
  });

  it('a client plugs in, and stays connected after close', async () => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await awkwardServer().connect(far);
    const client = new Client({ name: 'mine', version: '1' });
    expect((await connected(client)).source.problems[0]?.message).toContain('not connected');
    await client.connect(near as never);

    const { source, call, names } = await connected(client, { name: 'borrowed' });
    expect((await call('borrowed__search')).output).toBe('awkward');
    await call('grow');
    await source.refresh();
    expect(names()).toContain('grown');
    await source.close();
    expect((await client.listTools()).tools).not.toEqual([]);
    await client.close();
  });
});
