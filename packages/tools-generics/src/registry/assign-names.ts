import type { Problem, ToolSource } from './source.ts';

export interface Offer {
  source: ToolSource;
  ownName: string;
}

export interface Naming<T extends Offer> {
  named: (T & { name: string; qualifiedName: string })[];
  conflicts: Problem[];
}

const RANK = { user: 0, builtin: 1, mcp: 2 };

/** Names each offered tool so that none is lost. The result depends only on the order of the offers. */
export function assignNames<T extends Offer>(offers: readonly T[]): Naming<T> {
  const ranked = offers.toSorted((a, b) => RANK[a.source.kind ?? 'user'] - RANK[b.source.kind ?? 'user']);
  const taken = new Set(ranked.map((offer) => offer.ownName));
  const holders = new Map<string, { source: ToolSource; qualifiedName: string }>();
  const conflicts: Problem[] = [];

  const named = ranked.map((offer) => {
    const { source, ownName } = offer;
    const prefix = prefixOf(source);
    let qualifiedName = `${prefix}__${ownName}`;
    for (let copy = 2; taken.has(qualifiedName); copy++) qualifiedName = `${prefix}_${copy}__${ownName}`;
    taken.add(qualifiedName);

    const holder = holders.get(ownName);
    if (!holder) {
      holders.set(ownName, { source, qualifiedName });
      return { ...offer, name: ownName, qualifiedName };
    }
    conflicts.push({
      source: source.label,
      message:
        `The name "${ownName}" is also offered by ${holder.source.label}, which keeps it. ` +
        `Call this tool as ${qualifiedName}, and that one as ${ownName} or ${holder.qualifiedName}.`,
    });
    return { ...offer, name: qualifiedName, qualifiedName };
  });
  return { named, conflicts };
}

function prefixOf({ name, label }: ToolSource): string {
  const fileName = label.split(/[\\/]/).findLast(Boolean) ?? '';
  return (name ?? fileName.replace(/(?<=.)\.\w+$/, '')).replace(/[^\w-]+/g, '_') || 'source';
}
