import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readMessages } from './read-messages.ts';

const MAX_BYTES = 400;

function reader() {
  const stream = new PassThrough();
  const seen: unknown[] = [];
  readMessages(stream, {
    maxBytes: MAX_BYTES,
    onMessage: (message) => seen.push(message),
    onNoise: () => {},
    onOversize: (id) => seen.push({ oversize: id }),
  });
  return { seen, feed: (chunk: Buffer | string) => stream.emit('data', chunk) };
}

it('gives each message, or the id of one that is too large, however the bytes are cut', () => {
  const id = fc.oneof(fc.integer(), fc.stringMatching(/^[\w.: /-]{0,40}$/));
  const text = fc
    .tuple(fc.string({ unit: 'binary' }), fc.nat(120))
    .map(([unit, times]) => unit.repeat(times));
  const result = fc.record({ text, id: fc.nat() }, { noNullPrototype: true });
  const line = fc.record({
    id,
    result,
    idFirst: fc.boolean(),
    before: fc.constantFrom('', '\n', 'banner\r\n', '{\n'),
  });
  const holds = (lines, cut: number) => {
    const { seen, feed } = reader();
    const expected: unknown[] = [];
    let all = '';
    for (const { id, result, idFirst, before } of lines) {
      const message = idFirst ? { jsonrpc: '2.0', id, result } : { result, jsonrpc: '2.0', id };
      const json = JSON.stringify(message);
      expected.push(Buffer.byteLength(json) > MAX_BYTES ? { oversize: id } : message);
      all += `${before}${json}\n`;
    }
    const bytes = Buffer.from(all);
    for (let at = 0; at < bytes.length; at += cut) feed(bytes.subarray(at, at + cut));
    expect(seen).toEqual(expected);
  };
  fc.assert(fc.property(fc.array(line), fc.integer({ min: 1, max: 900 }), holds), { seed: 5, numRuns: 200 });
});

it('refuses a message before its end, if its id comes first', () => {
  const { seen, feed } = reader();
  feed(`{"jsonrpc":"2.0","id":7,"result":"${'x'.repeat(MAX_BYTES)}`);
  expect(seen).toEqual([{ oversize: 7 }]);
});
