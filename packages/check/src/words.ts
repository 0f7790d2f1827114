const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** The segmenter copies the whole text for each word, so a long one would take gigabytes. */
const MAX_LENGTH = 2000;

/** The first words of a text or an identifier, in lower case. It also splits scripts that are written without spaces. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .slice(0, MAX_LENGTH)
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[_.]/gu, ' ')
    .toLowerCase();
  return Array.from(segmenter.segment(spaced))
    .filter((piece) => piece.isWordLike)
    .map((piece) => piece.segment);
}

const FILLER = new Set(
  `a an the this that it its is to of for and with some any do does doing run runs use used tool function helper
   utility handle handles process processes thing things stuff something data various misc useful help helps`.split(
    /\s+/,
  ),
);

/** The words that tell one tool from another. */
export function tellingWords(text: string): Set<string> {
  const telling = wordsOf(text).filter((word) => !FILLER.has(word));
  return new Set(telling.map((word) => word.replace(/(?<=...)s$/, '')));
}

/** True if a description is a placeholder, or says nothing that the name doesn't. */
export function isVague(description: string, name: string): boolean {
  if (/^\W*(TODO|TBD|FIXME)\b|^\W*(todo|tbd|description|no description)\W*$/.test(description)) return true;
  const known = tellingWords(name);
  const words = [...tellingWords(description)];
  return words.length < 2 || words.every((word) => known.has(word));
}
