import type { TLSConfig } from '@temporalio/client';
import { messageOf } from '@toolspan/tools-generics/internal';

/** Where a batch and its workers meet. */
export interface Address {
  /** `HOST:PORT` of the cluster's front end. */
  address: string;
  namespace?: string | undefined;
  /** The workers of one queue must all have the same tools and graphs. */
  taskQueue?: string | undefined;
  /** It turns TLS on. */
  apiKey?: string | undefined;
  tls?: TLSConfig | boolean | undefined;
}

export const DEFAULT_QUEUE = 'toolspan';

export async function connectTo<C>(
  { address, apiKey, tls }: Address,
  connect: (options: Pick<Address, 'address' | 'apiKey' | 'tls'>) => Promise<C>,
): Promise<C> {
  try {
    return await connect({ address, apiKey, tls: tls ?? apiKey !== undefined });
  } catch (cause) {
    throw new Error(
      `Temporal cannot be reached at ${address}. Give its HOST:PORT, or start one with: temporal server start-dev\n${messageOf(cause).slice(0, 200)}`,
      { cause },
    );
  }
}
