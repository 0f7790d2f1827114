import type { LookupAddress } from 'node:dns';
import type { IncomingMessage } from 'node:http';
import { type CallContext, type CallReview, toolError } from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { isPrivateHost } from './private-address.ts';
import { parseUrl, reviewHost, reviewPrivate } from './review-host.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface WebRequest {
  url: URL;
  method: string;
  body?: { type: string; text: string } | undefined;
  /** Sent to the first origin alone, since they may hold a key. */
  headers?: Record<string, string>;
  /** The user chose this host in a setting, so it may resolve to a private address. */
  configured?: boolean;
}

export interface WebResponse {
  /** Where the redirects led. */
  url: URL;
  message: IncomingMessage;
}

/**
 * Makes a request whose first host was reviewed already. Any other host, and any private address behind
 * a name, is put to the user before it is contacted.
 */
export async function guardedRequest(
  first: WebRequest,
  context: CallContext | undefined,
): Promise<WebResponse> {
  const checked = new Map<string, LookupAddress[]>();
  const confirm = async (review: CallReview): Promise<void> => {
    const verdict = await context?.confirm(review);
    if (!verdict?.allowed) throw toolError(verdict?.reason ?? `Not approved: ${review.reason}.`, 'denied');
  };

  async function check({ url, method }: WebRequest): Promise<LookupAddress[]> {
    const isFirst = url.host === first.url.host;
    const preview = `${method} ${url.href}${isFirst ? '' : `\n(a redirect from ${first.url.host})`}`;
    if (!isFirst) await confirm(reviewHost(url, preview));
    const addresses = await lookUp(url);
    const hidden = addresses.map(({ address }) => address).filter(isPrivateHost);
    const known = isPrivateHost(url.hostname) || (isFirst && first.configured);
    if (hidden.length && !known) await confirm(reviewPrivate(url, hidden, preview));
    return addresses;
  }

  let request = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { url, method } = request;
    const addresses = checked.get(url.host) ?? (await check(request));
    checked.set(url.host, addresses);
    const message = await send(request, addresses, context?.signal);
    const { statusCode = 0, headers } = message;
    if (!REDIRECTS.includes(statusCode) || !headers.location) return { url, message };
    message.destroy();
    const next = parseUrl(headers.location, url);
    const becomesGet = statusCode === 303 ? method !== 'HEAD' : statusCode < 303 && method === 'POST';
    request = {
      ...(becomesGet ? { method: 'GET' } : { method, body: request.body }),
      url: next,
      headers: next.origin === first.url.origin ? first.headers : undefined,
    };
  }
  throw toolError(`${first.url.host} redirects more than ${MAX_REDIRECTS} times.`);
}

async function lookUp({ hostname }: URL): Promise<LookupAddress[]> {
  const name = hostname.replace(/^\[|\]$/g, '');
  try {
    return await process.getBuiltinModule('node:dns').promises.lookup(name, { all: true });
  } catch (error) {
    throw toolError(`The host ${hostname} was not found (${causeOf(error)}).`);
  }
}

function send(
  { url, method, body, headers }: WebRequest,
  addresses: LookupAddress[],
  signal: AbortSignal | undefined,
): Promise<IncomingMessage> {
  const { request } =
    url.protocol === 'https:'
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
  const [{ address, family }] = addresses as [LookupAddress];
  return new Promise((resolve, reject) => {
    request(url, {
      method,
      signal,
      headers: {
        'user-agent': 'toolspan',
        accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
        ...(body && { 'content-type': body.type, 'content-length': Buffer.byteLength(body.text) }),
        ...headers,
      },
      // A second look-up, or a pooled connection, could lead to an address other than those that were checked.
      agent: false,
      lookup: (_name, { all }, done) => process.nextTick(done, null, all ? addresses : address, family),
    })
      .on('response', resolve)
      .on('error', (error) => reject(toolError(`The request to ${url.host} failed (${causeOf(error)}).`)))
      .end(body?.text);
  });
}

function causeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? messageOf(error);
}
