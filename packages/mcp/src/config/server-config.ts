import { createHash } from 'node:crypto';
import { isRecord } from '@toolspan/tools-generics/internal';

interface CommonSettings {
  /** The `SOURCE` in `SOURCE__NAME`. */
  name: string;
  /** Globs of tools to hide. */
  deny?: readonly string[] | undefined;
  /** Globs of the only tools to show. */
  only?: readonly string[] | undefined;
  /** The folders that the server is told to work in. */
  roots?: readonly string[] | undefined;
  startTimeoutMs?: number | undefined;
  /** How the entry is shown, made before its variables were expanded. */
  summary?: string | undefined;
}

export interface CommandEntry extends CommonSettings {
  command: string;
  args?: readonly string[] | undefined;
  /** Added to the few harmless variables that every server gets. */
  env?: Readonly<Record<string, string>> | undefined;
  cwd?: string | undefined;
  url?: undefined;
}

/** For an issuer that does not let clients register themselves. */
export interface OAuthSettings {
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  /** The address of a client metadata document, which then serves as the client's id. */
  clientMetadataUrl?: string | undefined;
  scope?: string | undefined;
  /** The loopback port that the browser returns to. By default, any free one. */
  callbackPort?: number | undefined;
}

export interface UrlEntry extends CommonSettings {
  url: string;
  headers?: Readonly<Record<string, string>> | undefined;
  /** `sse` skips the attempt at Streamable HTTP. */
  transport?: 'sse' | undefined;
  oauth?: OAuthSettings | undefined;
  command?: undefined;
}

/** How to reach one server. */
export type McpServerEntry = CommandEntry | UrlEntry;

export type McpServerConfig = McpServerEntry & {
  /** Changes when the entry as written does, but not with its layout or with the values of its variables. */
  fingerprint: string;
};

export function fingerprintOf(written: unknown): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash('sha256').update(JSON.stringify(written, sorted)).digest('hex');
}
