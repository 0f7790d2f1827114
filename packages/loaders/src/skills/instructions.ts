import { type Message, type Skill, textOf, toolError } from '@toolspan/tools-generics';
import { listFiles } from './skill-files.ts';

const PLACEHOLDER = /\$ARGUMENTS(?:\[(\d+)\]|\b)|\$\{(?:CLAUDE_)?SKILL_DIR\}|\{baseDir\}|\$(\d)(?![.,]?\d)/g;
/** Arguments are repeated for each placeholder, so two modest texts could make a huge one. */
const MAX_FILLED_LENGTH = 32 * 1024 * 1024;

/** What the model reads when a skill starts. `notes` say what became of the skill's own tools. */
export function renderInstructions(skill: Skill, args: string, notes: readonly string[]): string {
  const { files, complete } = listFiles(skill);
  const fileList = [
    'Files of this skill. Read one with skill_read, and run a script with skill_run:',
    ...files.map((file) => `- ${file}`),
    ...(complete ? [] : ['There are more: skill_read lists a folder.']),
  ];
  const sections = [
    `<skill name=${JSON.stringify(skill.name)}>\nBase folder: ${skill.folder}`,
    fillIn(skill, args),
    files.length ? fileList.join('\n') : '',
    ...notes,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n</skill>`;
}

/** One pass, so that an argument that looks like a placeholder stays as it is. */
function fillIn({ body, folder, frontMatter }: Skill, args: string): string {
  let words: string[] | undefined;
  const wordAt = (position: string): string | undefined => {
    words ??= Array.from(
      args.matchAll(/"([^"]*)"|'([^']*)'(?!\w)|\S+/g),
      (word) => word[1] ?? word[2] ?? word[0],
    );
    return words[Number(position)];
  };
  let placed = false;
  const textFor = (placeholder: string, position?: string, short?: string): string => {
    if (short !== undefined) {
      // Elsewhere `$1` is a price, or belongs to a shell.
      const word = 'argument-hint' in frontMatter ? wordAt(short) : undefined;
      return word ?? placeholder;
    }
    if (!placeholder.startsWith('$ARGUMENTS')) return folder;
    placed = true;
    return position === undefined ? args : (wordAt(position) ?? '');
  };
  let room = MAX_FILLED_LENGTH;
  const text = body.replace(PLACEHOLDER, (placeholder, position?: string, short?: string) => {
    const filling = textFor(placeholder, position, short);
    room -= filling.length;
    if (room < 0)
      throw toolError('The arguments are too long for this skill. Put them in a file, and name that.');
    return filling;
  });
  return placed || !args ? text : `${text}\n\nArguments: ${args}`;
}

/** The skills that a conversation has started, by the `skill` tool or by the user in a pinned message. */
export function skillsStartedIn(history: readonly Message[], skills: readonly Skill[]): Skill[] {
  const texts = history
    .filter(
      (message) =>
        (message.role === 'user' && message.pinned) ||
        (message.role === 'tool' && /(^|__)skill$/.test(message.name)),
    )
    .map((message) => textOf(message));
  return skills.filter(({ name }) => {
    const opening = `<skill name=${JSON.stringify(name)}>\n`;
    return texts.some((text) => text.includes(opening));
  });
}
