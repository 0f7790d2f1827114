import { ModelError } from '../model-error.ts';
import type { HostedModelOptions } from './options.ts';

/** A provider's own service, and the environment variables that stand for its settings. */
export interface Service {
  baseURL: string;
  keyVariable: string;
  urlVariable: string;
}

/** Where one model's requests go. */
export interface Endpoint {
  service: Service;
  baseURL: string;
  apiKey: string | undefined;
  headers: Record<string, string>;
  /** Whether this is the provider's own service, and not a server that imitates it. */
  isOfficial: boolean;
}

/** Headers that keep an SDK from sending a key, also one that it has found in the environment by itself. */
export const NO_KEY: Record<string, null> = { authorization: null, 'api-key': null, 'x-api-key': null };

export function resolveEndpoint(service: Service, options: HostedModelOptions): Endpoint {
  const env = globalThis.process?.env ?? {};
  const baseURL = (options.baseURL?.trim() || env[service.urlVariable]?.trim() || service.baseURL).replace(
    /\/+$/,
    '',
  );
  const key = options.apiKey === undefined ? env[service.keyVariable] : options.apiKey;
  const isOfficial = `${baseURL}/`.startsWith(`${new URL(service.baseURL).origin}/`);
  return { service, baseURL, apiKey: key?.trim() || undefined, headers: options.headers ?? {}, isOfficial };
}

/** Throws for settings with which no request could succeed. */
export function checkEndpoint({ service, baseURL, apiKey, headers, isOfficial }: Endpoint): void {
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    const advice = `Set ${service.urlVariable} to an address that starts with http:// or https://.`;
    throw new ModelError('connection', `The model's base URL is not a web address. ${advice}`);
  }
  const { username, password } = new URL(baseURL);
  if (username || password) {
    const advice = `Take it out of ${service.urlVariable}, and put the server's key in ${service.keyVariable}.`;
    throw new ModelError(
      'auth',
      `The model's base URL has a user or password, which cannot be sent. ${advice}`,
    );
  }
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new ModelError(
      'auth',
      `The key has a character that no key has. Copy it into ${service.keyVariable} again.`,
    );
  }
  if (isOfficial && !apiKey && !Object.keys(headers).length) {
    const advice = `Set ${service.keyVariable}, or set ${service.urlVariable} to a server that needs none.`;
    throw new ModelError('auth', `${new URL(baseURL).host} needs a key. ${advice}`);
  }
}

/** The base URL without a password or a query, which may hold a key. */
export function addressOf(endpoint: Endpoint): string {
  const { origin, pathname } = new URL(endpoint.baseURL);
  return origin + pathname.replace(/\/$/, '');
}

/** A server's words as one short line, with no key and no control character in it. */
export function quote(text: string, endpoint: Endpoint): string {
  const { searchParams } = new URL(endpoint.baseURL);
  const sent = Object.values(endpoint.headers).map((value) => value.replace(/^(Bearer|Basic) /i, ''));
  const others = [...sent, ...searchParams.values()].filter(({ length }) => length >= 8);
  let line = text;
  for (const secret of [endpoint.apiKey ?? '', ...others].filter(Boolean)) {
    const escaped = secret.replace(/\W/g, '\\$&');
    // A placeholder key such as "x" must not blank out letters inside words.
    line = line.replace(
      new RegExp(secret.length < 8 ? `(?<![\\w-])${escaped}(?![\\w-])` : escaped, 'g'),
      '[key]',
    );
  }
  line = line
    .replace(/\bsk-[\w*-]{6,}/g, '[key]')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > 300 ? `${line.slice(0, 299)}…` : line;
}
