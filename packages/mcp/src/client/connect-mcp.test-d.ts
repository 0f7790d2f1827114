import { expectTypeOf, test } from 'vitest';
import { connectMcp } from '../index.ts';

test('an entry needs a command or a URL, and no name', () => {
  expectTypeOf(connectMcp).toBeCallableWith({ command: 'node', args: ['server.js'] });
  expectTypeOf(connectMcp).toBeCallableWith({ url: 'https://example.com/mcp' });
  // @ts-expect-error: a name alone reaches nothing
  connectMcp({ name: 'files' });
});
