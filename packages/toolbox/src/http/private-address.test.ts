import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPrivateHost } from './private-address.ts';
import { parseUrl } from './review-host.ts';

test.each([
  ...['localhost', 'LOCALHOST.', 'app.localhost', '0.0.0.0', '127.8.9.1', '10.1.2.3', '172.31.255.255'],
  ...['192.168.0.1', '169.254.1.1', '100.64.0.1', '224.0.0.1', '255.255.255.255'],
  ...['[::1]', '::', 'fe80::1%eth0', 'fd00::1', 'ff02::1', '::ffff:10.0.0.1', '[::ffff:7f00:1]'],
  ...['64:ff9b::a00:1', '2002:c0a8:1::', '::10.0.0.1', '3fff::1'],
])('%s is private', (host) => {
  expect(isPrivateHost(host)).toBe(true);
});

test.each([
  ...['example.com', 'localhost.example.com', '11.0.0.1', '172.32.0.1', '100.128.0.1', '223.255.255.255'],
  ...['[2600::1]', '::ffff:11.0.0.1', '64:ff9b::b00:1', '2002:b00:1::'],
])('%s is not', (host) => {
  expect(isPrivateHost(host)).toBe(false);
});

test('every spelling of an IPv4 address is judged as the address is', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 10, 100, 127, 168, 169, 172, 192, 254));
  const agrees = fc.property(byte, byte, byte, byte, (a, b, c, d) => {
    const dotted = `${a}.${b}.${c}.${d}`;
    const groups = `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
    for (const host of [
      `${dotted}.`,
      `${((a * 256 + b) * 256 + c) * 256 + d}`,
      `0x${a.toString(16)}.0${b.toString(8)}.${c * 256 + d}`,
      dotted.replaceAll('.', '\u3002'),
      `[::FFFF:${dotted}]`,
      `[64:ff9b::${groups}]`,
      `[2002:${groups}::1]`,
    ]) {
      expect(isPrivateHost(parseUrl(`http://user@${host}:81/`).hostname), host).toBe(isPrivateHost(dotted));
    }
  });
  fc.assert(agrees, { seed: 8, numRuns: 500 });
});
