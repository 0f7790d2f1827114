import type { PlannedGraph, PlannedNode } from '../plan/plan.ts';

const indexes = new WeakMap<PlannedGraph, Map<string, PlannedNode>>();

/** The checks have made sure that there is one. */
export function nodeNamed(graph: PlannedGraph, name: string): PlannedNode {
  const index = indexes.get(graph) ?? new Map(graph.nodes.map((node) => [node.name, node]));
  indexes.set(graph, index);
  return index.get(name) as PlannedNode;
}
