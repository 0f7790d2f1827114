const MEBIBYTE = 2 ** 20;

/** A limit as the user would have written it. */
export function formatSize(bytes: number): string {
  return bytes % MEBIBYTE ? `${bytes} bytes` : `${bytes / MEBIBYTE} MiB`;
}
