import { createHash, generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { copyFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { awkwardSite } from './awkward-over-http.ts';
import { connected, fixture, listening, temporaryFolder } from './support.ts';

const KEYS = generateKeyPairSync('ec', { namedCurve: 'P-256' });

function isOurClient(form: URLSearchParams, authorization: string | undefined): boolean {
  const [header, claims, signature] = form.get('client_assertion')?.split('.') ?? [];
  if (!signature) return authorization === `Basic ${btoa('robot:s3cret')}`;
  const key = { key: KEYS.publicKey, dsaEncoding: 'ieee-p1363' } as const;
  return verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url'));
}

/** An issuer on loopback, and the awkward server behind it. */
async function protectedServer(verdict: 'grant' | 'refuse' = 'grant') {
  const site = awkwardSite();
  const accessTokens = new Set<string>();
  const refreshTokens = new Set<string>();
  const challenges = new Map<string, string | null>();

  function tokensFor(form: URLSearchParams, authorization: string | undefined) {
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    if (
      !(form.get('grant_type') === 'client_credentials' && isOurClient(form, authorization)) &&
      challenges.get(form.get('code') ?? '') !== proof &&
      !refreshTokens.delete(form.get('refresh_token') ?? '')
    )
      return;
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: 'Bearer' };
    accessTokens.add(tokens.access_token);
    refreshTokens.add(tokens.refresh_token);
    return tokens;
  }

  const { origin } = await listening(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', origin);
    const json = (body: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname.startsWith('/.well-known/oauth-protected-resource')) {
      return json({ resource: origin, authorization_servers: [origin] });
    }
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ]);
      return json({ issuer: origin, response_types_supported: ['code'], ...Object.fromEntries(endpoints) });
    }
    if (pathname === '/registration')
      return json({ ...JSON.parse(await text(request)), client_id: randomUUID() }, 201);
    if (pathname === '/authorization') {
      const code = randomUUID();
      challenges.set(code, query.get('code_challenge'));
      const answer = verdict === 'grant' ? `code=${code}` : 'error=access_denied';
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?${answer}&state=${query.get('state')}` })
        .end();
    }
    if (pathname === '/token') {
      const tokens = tokensFor(new URLSearchParams(await text(request)), request.headers.authorization);
      return tokens ? json(tokens) : json({ error: 'invalid_grant' }, 400);
    }
    if (accessTokens.has(request.headers.authorization?.slice('Bearer '.length) ?? ''))
      return site.handle(request, response);
    return response.writeHead(401, { 'www-authenticate': 'Bearer error="invalid_token"' }).end();
  });
  return { origin, url: `${origin}/mcp`, accessTokens, refreshTokens };
}

const browser = () => vi.fn(async (url: URL, _server: string) => void (await fetch(url)));

describe('a server that needs a login', () => {
  it.each(['/mcp', '/sse'])(
    'at %s logs in once, and keeps the tokens where only the user can read',
    async (path) => {
      const url = (await protectedServer()).origin + path;
      const authDir = join(temporaryFolder(), 'logins');
      const onAuthorize = browser();
      expect(
        (await (await connected({ name: 'locked', url }, { authDir, onAuthorize })).call('search')).output,
      ).toBe('awkward');
      expect(onAuthorize.mock.calls).toEqual([[expect.any(URL), 'locked']]);
      const modes = ['.', ...readdirSync(authDir)].map((name) => statSync(join(authDir, name)).mode & 0o777);
      expect(modes).toEqual([0o700, 0o600]);
      expect((await (await connected(url, { authDir })).call('search')).output).toBe('awkward');
    },
  );

  it('renews an expired token unasked, and logs in again when that fails', async () => {
    const { url, accessTokens, refreshTokens } = await protectedServer();
    const onAuthorize = browser();
    const { call } = await connected(url, { onAuthorize });
    accessTokens.clear();
    expect((await Promise.all([call('search'), call('search')])).map(({ output }) => output)).toEqual([
      'awkward',
      'awkward',
    ]);
    expect(onAuthorize).toHaveBeenCalledTimes(1);
    accessTokens.clear();
    refreshTokens.clear();
    expect((await call('search')).output).toBe('awkward');
    expect(onAuthorize).toHaveBeenCalledTimes(2);
  });

  it.each([
    ['a secret', { clientSecret: 's3cret' }],
    ['a key', { privateKey: KEYS.privateKey.export({ type: 'sec1', format: 'pem' }).toString() }],
  ])('logs in without a user by %s, and again when the token expires', async (_, proof) => {
    const { url, accessTokens } = await protectedServer();
    const oauth = { grantType: 'client_credentials', clientId: 'robot', ...proof } as const;
    const { call } = await connected({ name: 'locked', url, oauth });
    accessTokens.clear();
    expect((await call('search')).output).toBe('awkward');
  });

  it.each([
    [{}, 'needs a "clientId", and a "clientSecret" or a "privateKey"'],
    [{ privateKey: 'key.pem' }, 'must be an RSA or EC key'],
    [{ clientSecret: 'wrong' }, 'The login failed'],
  ])('says what is wrong with the credentials %j', async (proof, message) => {
    const oauth = { grantType: 'client_credentials', clientId: 'robot', ...proof } as const;
    const { source } = await connected({ name: 'locked', url: (await protectedServer()).url, oauth });
    expect(source.problems[0]?.message).toContain(message);
  });

  it('waits for a slow user, and takes no callback but its own', async () => {
    const { url } = await protectedServer();
    async function onAuthorize(page: URL) {
      expect((await fetch(`${page.searchParams.get('redirect_uri')}?code=x&state=other`)).status).toBe(400);
      await sleep(4200);
      await fetch(page);
    }
    expect((await connected(url, { onAuthorize, startTimeoutMs: 4000 })).source.problems).toEqual([]);
  });

  it('opens a login that was saved in format 1', async () => {
    const { url, accessTokens } = await protectedServer();
    const authDir = temporaryFolder();
    await connected(url, { authDir, onAuthorize: browser() });
    copyFileSync(fixture('login-v1.json'), join(authDir, readdirSync(authDir)[0] ?? ''));
    accessTokens.add('saved-by-version-1');
    expect((await connected(url, { authDir })).source.problems).toEqual([]);
  });

  it('is a problem that says what to do, if nobody can log in or the user refuses', async () => {
    const { url } = await protectedServer('refuse');
    expect((await connected(url)).source.problems[0]?.message).toMatch(
      /did not start\. It needs a login\. Run `toolspan list`/,
    );
    expect((await connected(url, { onAuthorize: browser() })).source.problems[0]?.message).toContain(
      'access_denied',
    );
  });
});
