import { defineQuery, setHandler } from '@temporalio/workflow';
import { HELD_VALUE, type Sent } from '../protocol.ts';

const INLINE_CHARS = 8000;
/** Even if each character is escaped, a page stays under the limit of a payload. */
const PAGE_CHARS = 250_000;

// Each workflow has its own copy of a module's variables.
const held = new Map<number, string>();
let count = 0;

export function answerHeldQueries(): void {
  setHandler(
    defineQuery<string, [number, number]>(HELD_VALUE),
    (id, page) => held.get(id)?.slice(page * PAGE_CHARS, (page + 1) * PAGE_CHARS) ?? '',
  );
}

/**
 * Hands a value to an activity. Each request and call carries the whole conversation, so the history would grow
 * with the square of the steps. A large value therefore stays here, and its activity reads it by query.
 */
export function sending<T, R>(value: T, activity: (sent: Sent<T>) => Promise<R>): Promise<R> {
  const text = JSON.stringify(value);
  if (text.length <= INLINE_CHARS) return activity({ value });
  const id = count++;
  held.set(id, text);
  return activity({ held: id, pages: Math.ceil(text.length / PAGE_CHARS) }).finally(() => held.delete(id));
}
