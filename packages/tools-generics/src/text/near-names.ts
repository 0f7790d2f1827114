const MAX_COMPARED_LENGTH = 128;

/** The names that a mistyped one most likely meant, best first. */
export function nearNames(typed: string, names: Iterable<string>, limit = 3): string[] {
  const wanted = fold(typed.slice(0, MAX_COMPARED_LENGTH));
  const tolerance = Math.max(1, Math.floor(wanted.length / 3));
  return Array.from(names, (name) => {
    const folded = fold(name);
    const contains =
      Math.min(wanted.length, folded.length) > 2 && (folded.includes(wanted) || wanted.includes(folded));
    const reordered = words(name) === words(typed);
    return {
      name,
      distance: Math.min(editDistance(wanted, folded), contains || reordered ? tolerance : Infinity),
    };
  })
    .filter(({ distance }) => distance <= tolerance)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, limit)
    .map(({ name }) => name);
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[\s._-]/g, '');
}

function words(name: string): string {
  return name
    .slice(0, MAX_COMPARED_LENGTH)
    .toLowerCase()
    .split(/[\s._-]/)
    .sort()
    .join();
}

/** How many characters must be added, dropped, changed or swapped with a neighbour to turn one text into another. */
export function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (previous[j] as number) + 1,
        (row[j - 1] as number) + 1,
        (previous[j - 1] as number) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (before[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [before, previous] = [previous, row];
  }
  return previous[b.length] as number;
}
