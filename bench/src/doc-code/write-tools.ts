import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const TOOL_COUNT = 50;

const SHARED_TYPES = `export type Status = 'waiting' | 'moving' | 'late';
export interface Page {
  /** Rows on a page. @minimum 1 */
  size?: number;
  after?: string;
}
export interface Parcel { id: string; status: Status; due: Date; parts?: Parcel[] }
`;

function toolSource(n: number): string {
  return `export interface Query${n} {
  /** Three-letter depot code. */
  depot: string;
  status?: Status;
  page?: Page;
  where?: { kind: 'route'; stops: string[] } | { kind: 'area'; corner: [number, number]; radius${n}: number };
  labels?: Record<string, string>;
}
export interface Answer${n} { depot: string; parcels: Pick<Parcel, 'id' | 'due' | 'parts'>[] }
/**
 * @doc-code-tool
 * @purpose Find the parcels of network ${n}
 * @output Parcels with their due dates
 */
export async function findParcels${n}(query: Query${n}): Promise<Answer${n}> {
  return { depot: query.depot, parcels: [] };
}
`;
}

/** Writes the same tools twice: as `one.ts`, and one to a file under `many/`. Both import `types.ts`. */
export function writeTools(folder: string): void {
  const sources = Array.from({ length: TOOL_COUNT }, (_, n) => toolSource(n));
  const importFrom = (path: string) => `import type { Page, Parcel, Status } from '${path}';\n`;
  writeFileSync(join(folder, 'types.ts'), SHARED_TYPES);
  writeFileSync(join(folder, 'one.ts'), importFrom('./types') + sources.join(''));
  mkdirSync(join(folder, 'many'));
  for (const [n, source] of sources.entries()) {
    writeFileSync(join(folder, 'many', `tool${n}.ts`), importFrom('../types') + source);
  }
}
