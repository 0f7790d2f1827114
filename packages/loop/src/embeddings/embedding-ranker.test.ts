import { factoryTool, ToolRegistry } from '@toolspan/tools-generics';
import { describe, expect, it } from 'vitest';
import { embeddingRanker } from './index.ts';

const tool = (name) => factoryTool(name, () => name);

describe('embeddingRanker', () => {
  it('finds a tool that shares no word with the query, and embeds each tool once', async () => {
    const embedded = [];
    const rank = embeddingRanker(async (texts) => {
      embedded.push(...texts.map((text) => text.replace(/\W+$/, '')));
      return texts.map((text) => (/umbrella|weather/.test(text) ? [1, 0] : [0, 1]));
    });
    const registry = new ToolRegistry([tool('refund'), tool('weather')]);
    expect((await rank('umbrella', registry.list()))[0].name).toBe('weather');
    expect((await rank('invoices', registry.register(tool('invoice')).list()))[0].name).toBe('invoice');
    expect(embedded).toEqual(['refund', 'weather', 'umbrella', 'invoice', 'invoices']);
  });

  it('refuses an embedding function that gives too few vectors', async () => {
    const tools = new ToolRegistry([tool('a'), tool('b')]).list();
    await expect(embeddingRanker(async () => [[1]])('x', tools)).rejects.toThrow('one vector for each text');
  });

  it('tries again after a failure', async () => {
    let calls = 0;
    const rank = embeddingRanker(async (texts) =>
      calls++ ? texts.map(() => [1]) : Promise.reject(new Error('Offline.')),
    );
    const tools = new ToolRegistry([tool('a'), tool('b')]).list();
    await expect(rank('x', tools)).rejects.toThrow('Offline.');
    expect(await rank('x', tools)).toHaveLength(2);
  });
});
