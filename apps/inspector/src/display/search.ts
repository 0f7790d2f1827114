export interface Item {
  id: string;
  title: string;
  detail: string;
  group: string;
}

/** The items that hold every word, kept in their groups. Matches in a title come first, as do their groups. */
export function search(items: readonly Item[], text: string): Map<string, Item[]> {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const ranked = items.flatMap((item) => {
    const title = item.title.toLowerCase();
    const all = `${title} ${item.id} ${item.detail} ${item.group}`.toLowerCase();
    if (!words.every((word) => all.includes(word))) return [];
    const exact = words.length > 0 && title === words.join('_');
    return {
      item,
      rank: exact ? Number.MAX_SAFE_INTEGER : words.filter((word) => title.includes(word)).length,
    };
  });
  const groups = new Map<string, Item[]>();
  for (const { item } of ranked.sort((a, b) => b.rank - a.rank)) {
    const group = groups.get(item.group);
    if (group) group.push(item);
    else groups.set(item.group, [item]);
  }
  return groups;
}
