import { type Message, textOf } from '@toolspan/tools-generics';
import type { Skill } from './skill.ts';
import { listFiles } from './skill-files.ts';

const PLACEHOLDER = /\$ARGUMENTS(?:\[(\d+)\]|\b)|\$\{(?:CLAUDE_)?SKILL_DIR\}|\{baseDir\}|\$(\d)(?![.,]?\d)/g;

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
  const words = Array.from(
    args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    (word) => word[1] ?? word[2] ?? word[0],
  );
  let placed = false;
  const text = body.replace(PLACEHOLDER, (placeholder, position?: string, short?: string) => {
    if (short !== undefined) {
      // Elsewhere `$1` is a price, or belongs to a shell.
      const word = 'argument-hint' in frontMatter ? words[Number(short)] : undefined;
      return word ?? placeholder;
    }
    if (!placeholder.startsWith('$ARGUMENTS')) return folder;
    placed = true;
    return position === undefined ? args : (words[Number(position)] ?? '');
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
