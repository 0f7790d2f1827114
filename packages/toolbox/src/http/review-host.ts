import { type CallReview, toolError } from '@toolspan/tools-generics';
import { isPrivateHost } from './private-address.ts';

/** Reads a web address. One with no scheme, such as `example.com/a`, is taken as https, or as http if it is private. */
export function parseUrl(text: string, base?: URL): URL {
  const bare = !base && !/^\s*[a-z][a-z\d+.-]*:(?!\d+(?:$|[/?#]))/i.test(text);
  const full = bare ? `https://${text.trim()}` : text;
  const url =
    URL.canParse(full, base?.href) && !(bare && /^\s*[/.]/.test(text)) ? new URL(full, base) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    const message = `${JSON.stringify(text.slice(0, 200))} is not an http or https URL.`;
    throw base ? toolError(`${base.host} redirects, but ${message}`) : toolError(message, 'invalid_input');
  }
  return bare && isPrivateHost(url.hostname) ? new URL(`http://${text.trim()}`) : url;
}

/** The host as rules see it: no port, and no final dot. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}

/** A public host asks once, unless a rule allows it. A private one asks once even then. */
export function reviewHost(url: URL, preview: string): CallReview {
  if (isPrivateHost(url.hostname)) return reviewPrivate(url, [], preview);
  return reviewPublic(url, preview);
}

export function reviewPublic(url: URL, preview: string): CallReview {
  return {
    ask: 'by_default',
    reason: `it contacts ${url.host}`,
    subjects: [hostOf(url)],
    onceFor: `host ${url.host}`,
    preview: { kind: 'text', text: preview },
  };
}

/** `resolved` are the private addresses behind a name that looked public. A yes holds for those alone. */
export function reviewPrivate(url: URL, resolved: string[], preview: string): CallReview {
  const verb = resolved.length ? `resolves to ${resolved.join(', ')},` : 'is';
  return {
    ask: 'always',
    reason: `${url.host} ${verb} a private or loopback address`,
    subjects: [hostOf(url), ...resolved],
    onceFor: ['private host', url.host, ...resolved.toSorted()].join(' '),
    preview: { kind: 'text', text: preview },
  };
}

/** For a name whose address only a proxy will know. */
export function reviewUnchecked(url: URL, preview: string): CallReview {
  return {
    ...reviewPrivate(url, [], preview),
    reason: `the proxy decides where ${url.host} leads, and that may be a private address`,
  };
}
