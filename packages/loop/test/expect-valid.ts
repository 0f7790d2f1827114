import { expect } from 'vitest';

/** What every provider demands of a history. */
export function expectValid(messages) {
  expect(messages[0].role).toBe('user');
  let owed = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      expect(message.callId).toBe(owed.shift());
    } else {
      expect(owed).toEqual([]);
      owed = message.content.filter((part) => part.type === 'call').map((part) => part.id);
    }
  }
  expect(owed).toEqual([]);
}
