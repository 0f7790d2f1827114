import { isToolError, toolError } from '@toolspan/tools-generics';
import { isRecord, messageOf } from '@toolspan/tools-generics/internal';
import { ANY_RESULT } from '../wire/any-result.ts';
import { type Link, type RequestOptions, type Result, SessionExpired } from './link.ts';

/** What the clients of the 1.x and 2.x SDK have in common. */
export interface SdkClient {
  readonly transport: { onmessage?: ((message: object, extra?: unknown) => void) | undefined } | undefined;
  request(
    request: { method: string; params: Result },
    schema: object,
    options: RequestOptions,
  ): Promise<unknown>;
  callTool(params: Result, options: RequestOptions): Promise<unknown>;
  getServerCapabilities(): Link['capabilities'] | undefined;
  getServerVersion(): { name: string } | undefined;
  getInstructions(): string | undefined;
  getProtocolEra?(): string | undefined;
}

export interface LinkSetting {
  /** Says why the server can't be reached, or gives nothing if the error is the server's own answer. */
  whyUnavailable?(error: unknown): string | undefined;
  isExpired?(error: unknown): boolean;
  close(): Promise<void>;
}

export function linkOver(given: object, setting: LinkSetting): Link {
  const client = given as SdkClient;
  const mirrorsHeaders = client.getProtocolEra?.() === 'modern';
  let expired = false;

  function failureOf(error: unknown): Error {
    if (isToolError(error)) return error;
    if (setting.isExpired?.(error)) {
      expired = true;
      return new SessionExpired();
    }
    const why =
      setting.whyUnavailable?.(error) ?? (client.transport ? undefined : 'Its connection is closed.');
    return why === undefined ? toolError(messageOf(error)) : toolError(why, 'unavailable');
  }

  return {
    serverName: client.getServerVersion()?.name,
    capabilities: client.getServerCapabilities() ?? {},
    instructions: client.getInstructions(),
    get ended() {
      return expired || !client.transport;
    },
    async request(method, params, options) {
      try {
        const result = await (mirrorsHeaders && options.toolDefinition
          ? client.callTool(params, options)
          : client.request({ method, params }, ANY_RESULT, options));
        return isRecord(result) ? result : {};
      } catch (error) {
        throw failureOf(error);
      }
    },
    close: setting.close,
  };
}
