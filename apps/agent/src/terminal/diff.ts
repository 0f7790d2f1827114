import { paint } from './style.ts';

/** Colours a unified diff. The caller has made it plain. */
export function paintDiff(diff: string): string {
  return diff.replace(/^(?:\+\+\+ |--- |@@|\+|-).*/gm, (line) => {
    if (/^(\+\+\+|---) /.test(line)) return paint('bold', line);
    return paint(line.startsWith('@') ? 'cyan' : line.startsWith('+') ? 'green' : 'red', line);
  });
}
