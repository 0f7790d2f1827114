/** Something that the Agent Skills format forbids, and that loading forgave. */
export interface Leniency {
  rule:
    | 'file-name'
    | 'no-front-matter'
    | 'invalid-yaml'
    | 'missing-name'
    | 'name-format'
    | 'name-mismatch'
    | 'missing-description'
    | 'description-length';
  /** What is wrong, and how to put it right. */
  message: string;
  /** The line in SKILL.md, where there is one to point at. */
  line?: number | undefined;
}

/** A folder with a SKILL.md, as `@toolspan/loaders` reads it and `@toolspan/check` judges it. */
export interface Skill {
  name: string;
  description: string;
  /** The folder's absolute path, with links resolved. */
  folder: string;
  /** The absolute path of its SKILL.md. */
  file: string;
  frontMatter: Readonly<Record<string, unknown>>;
  /** The instructions, before arguments are filled in. */
  body: string;
  /** `disable-model-invocation` is set: it is left out of the catalogue, and only the user starts it. */
  userOnly: boolean;
  leniencies: readonly Leniency[];
}
