import { createPrivateKey } from 'node:crypto';
import {
  type AuthOptions,
  auth,
  createPrivateKeyJwtAuth,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import type { OAuthSettings } from '../config/server-config.ts';
import { IDENTITY } from '../wire/identity.ts';
import { within } from '../wire/timing.ts';
import { type CallbackListener, listenForCallback } from './callback-listener.ts';
import type { LoginStore, SavedLogin } from './login-store.ts';

const LOGIN_WAIT_MINUTES = 5;
const ALGORITHMS: Record<string, string> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

export interface Authorization {
  request: AuthOptions;
  settings: OAuthSettings;
  store: LoginStore;
}

/** Gets new tokens without the user, by the saved refresh token or as the client itself. Resolves to whether that worked. */
export async function renewTokens(authorization: Authorization): Promise<boolean> {
  const saved = await authorization.store.read();
  const provider = providerFor(authorization, saved, { port: saved.port ?? 0, state: '' }, () => {});
  const { grantType, clientId, clientSecret, privateKey } = authorization.settings;
  if (grantType === 'client_credentials') {
    if (!clientId || !(clientSecret || privateKey))
      throw new Error('Its "oauth" needs a "clientId", and a "clientSecret" or a "privateKey".');
    const prepareTokenRequest = (scope?: string): URLSearchParams =>
      new URLSearchParams({ grant_type: grantType, ...(scope && { scope }) });
    await auth({ ...provider, redirectUrl: undefined, prepareTokenRequest }, authorization.request);
    return true;
  }
  if (!saved.tokens?.refresh_token) return false;
  return (await auth(provider, authorization.request)) === 'AUTHORIZED';
}

/** Takes the user through a login in their browser, and saves the tokens. */
export async function logIn(
  authorization: Authorization,
  visit: (url: URL) => void | Promise<void>,
  signal: AbortSignal | null | undefined,
): Promise<void> {
  const { request, settings, store } = authorization;
  const saved = await store.read();
  const listener = await (settings.callbackPort
    ? listenForCallback(settings.callbackPort)
    : listenForCallback(saved.port ?? 0).catch(() => listenForCallback(0)));
  try {
    let page: URL | undefined;
    // A registration holds only for the redirect address that it named.
    const client = listener.port === saved.port || settings.clientId ? saved.client : undefined;
    const provider = providerFor(
      authorization,
      { ...saved, client, port: listener.port },
      listener,
      (url) => {
        page = url;
      },
    );
    await auth(provider, { ...request, forceReauthorization: true });
    if (!page || !/^https?:$/.test(page.protocol)) throw new Error('Its login page is not a web address.');

    const query = await within(LOGIN_WAIT_MINUTES * 60_000, callbackOf(listener, visit(page), signal));
    if (!query) throw new Error(`Nobody finished it within ${LOGIN_WAIT_MINUTES} minutes.`);
    const authorizationCode = query.get('code');
    if (!authorizationCode) throw new Error(`The issuer answered ${JSON.stringify(query.get('error'))}.`);
    await auth(provider, { ...request, authorizationCode, iss: query.get('iss') ?? undefined });
  } finally {
    listener.close();
  }
}

/** Whoever opens the page may return at once or stay until the browser closes, so only their failure counts. */
function callbackOf(
  listener: CallbackListener,
  visiting: void | Promise<void>,
  signal: AbortSignal | null | undefined,
): Promise<URLSearchParams> {
  return new Promise((resolve, reject) => {
    listener.visited.then(resolve);
    Promise.resolve(visiting).catch(reject);
    if (signal?.aborted) reject(signal.reason);
    signal?.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
}

function signerOf({ clientId, privateKey }: OAuthSettings): OAuthClientProvider['addClientAuthentication'] {
  if (!clientId || !privateKey) return undefined;
  try {
    const key = createPrivateKey(privateKey);
    const alg = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
    const pem = key.export({ type: 'pkcs8', format: 'pem' }).toString();
    if (alg) return createPrivateKeyJwtAuth({ issuer: clientId, subject: clientId, privateKey: pem, alg });
  } catch {
    // The message below covers it.
  }
  throw new Error('Its "privateKey" must be an RSA or EC key as PEM, such as "{file:key.pem}".');
}

function providerFor(
  { settings, store }: Authorization,
  initial: SavedLogin,
  { port, state }: Pick<CallbackListener, 'port' | 'state'>,
  redirectToAuthorization: (url: URL) => void,
): OAuthClientProvider {
  // Issuers that take a fixed port were given this address by other hosts, which say `localhost`.
  const redirectUrl = `http://${settings.callbackPort ? 'localhost' : '127.0.0.1'}:${port}/callback`;
  let saved = initial;
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  const save = (change: SavedLogin): Promise<void> => {
    saved = { ...saved, ...change };
    return store.write(saved);
  };
  return {
    redirectUrl,
    clientMetadataUrl: settings.clientMetadataUrl,
    clientMetadata: {
      client_name: IDENTITY.name,
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
      scope: settings.scope,
    },
    addClientAuthentication: signerOf(settings),
    sdkLogger: {},
    state: () => state,
    clientInformation: () =>
      settings.clientId
        ? { client_id: settings.clientId, client_secret: settings.clientSecret, issuer: saved.client?.issuer }
        : saved.client,
    saveClientInformation: (client) =>
      save({ client: settings.clientId ? { client_id: client.client_id, issuer: client.issuer } : client }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => save({ tokens }),
    invalidateCredentials: (what) => save(what === 'client' ? { client: undefined } : { tokens: undefined }),
    redirectToAuthorization,
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    discoveryState: () => discovered,
    saveDiscoveryState(value) {
      discovered = value;
    },
  };
}
