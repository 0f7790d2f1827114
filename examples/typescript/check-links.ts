// A tool that takes time: it reports progress, and stops when its call is cancelled.
import type { CallContext } from '@toolspan/tools-generics';

/** @format uri @pattern ^https?:// */
type Link = string;

type Checked =
  { url: string; ok: boolean; status: number; movedTo?: string } | { url: string; ok: false; error: string };

/**
 * Checks whether web links still work, and where those that moved lead now.
 * @doc-code-tool
 * @readOnly
 * @openWorld
 * @param urls The links to check.
 * @maxItems 100
 * @param seconds How long to wait for each.
 * @integer
 * @minimum 1
 */
export async function checkLinks(urls: Link[], seconds = 10, context?: CallContext): Promise<Checked[]> {
  const results: Checked[] = [];
  for (const url of urls) {
    context?.signal.throwIfAborted();
    context?.progress({ message: url, progress: results.length, total: urls.length });
    const signal = AbortSignal.any([
      AbortSignal.timeout(seconds * 1000),
      ...(context ? [context.signal] : []),
    ]);
    try {
      const response = await fetch(url, { signal });
      await response.body?.cancel();
      results.push({
        url,
        ok: response.ok,
        status: response.status,
        movedTo: response.redirected ? response.url : undefined,
      });
    } catch (error) {
      results.push({ url, ok: false, error: String((error as Error).cause ?? error) });
    }
  }
  return results;
}
