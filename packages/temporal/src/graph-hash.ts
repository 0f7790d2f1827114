import { createHash } from 'node:crypto';
import { graphShape } from '@toolspan/batch/internal';
import type { GraphPlan } from '@toolspan/graph';

/** The same on every machine that has this graph, wherever it lies. */
export function graphHash(plan: GraphPlan): string {
  return createHash('sha256')
    .update(JSON.stringify(graphShape(plan, {}, undefined).identity))
    .digest('hex')
    .slice(0, 12);
}
