import type { ModelRequest } from './model.ts';

const SAFE_NAME = /^[A-Za-z_][A-Za-z0-9_-]{0,63}$/;
const MAX_LENGTH = 64;
const HASH_LENGTH = 6;

/**
 * A name that every provider takes. It depends on nothing but the name itself, so it is the same on
 * every run, whatever else is offered. A name that is safe already is kept.
 */
export function wireName(name: string): string {
  return SAFE_NAME.test(name) ? name : `${stem(name)}_${hashOf(name).slice(-HASH_LENGTH)}`;
}

/**
 * The registry name behind a name that a model used: a tool that the request offers, or one that its
 * history has called. Undefined if there is none.
 */
export function registryName(
  used: string,
  request: Pick<ModelRequest, 'tools' | 'messages'>,
): string | undefined {
  const offered = request.tools ?? [];
  if (offered.some((tool) => tool.name === used)) return used;
  const called = request.messages.flatMap((message) => (message.role === 'tool' ? [message.name] : []));
  const names = [...new Set([...offered.map((tool) => tool.name), ...called])];
  const exact = names.find((name) => wireName(name) === used) ?? names.find((name) => name === used);
  if (exact !== undefined) return exact;
  // Small models drop the hash, since it means nothing to them.
  const near = names.filter((name) => !SAFE_NAME.test(name) && stem(name) === used);
  return near.length === 1 ? near[0] : undefined;
}

function stem(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z0-9_-]+/g, '_')
    .replace(/^(?![A-Za-z_])/, '_')
    .slice(0, MAX_LENGTH - HASH_LENGTH - 1);
}

/** Fourteen letters and digits that stand for a text. It tells texts apart; it keeps no secret. */
export function hashOf(text: string): string {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    high = Math.imul(high ^ text.charCodeAt(index), 0x01000193);
    low = Math.imul(low ^ high, 0x85ebca6b);
    low ^= low >>> 15;
  }
  return [high, low].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}
