import { basename } from 'node:path';
import type { Leniency, Skill } from '@toolspan/tools-generics';
import { type Document, plainText, readDocument } from './front-matter.ts';

export const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_NAME_LENGTH = 64;
const NAME_FORMAT = /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;

/** Makes a skill of whatever is usable, and notes what it had to forgive. Throws if nothing is usable. */
export async function readSkill(text: string, place: Pick<Skill, 'folder' | 'file'>): Promise<Skill> {
  if (text.includes('\0')) throw new Error('this is not a text file. Save it as UTF-8.');
  const document = await readDocument(text);
  const { frontMatter, body, typed } = document;
  const leniencies = [...document.leniencies];
  const forgive = (rule: Leniency['rule'], field: string, message: string): void => {
    leniencies.push({ rule, message, line: typed.get(field)?.line });
  };

  if (basename(place.file) !== 'SKILL.md') {
    forgive(
      'file-name',
      '',
      `Rename ${basename(place.file)} to SKILL.md: other agents look for that spelling.`,
    );
  }

  const folderName = basename(place.folder);
  const givenName = textField(document, 'name').replace(/\s+/g, ' ');
  const name = givenName || folderName;
  if (!givenName) {
    forgive('missing-name', 'name', `There is no name, so the folder's is used. Add "name: ${folderName}".`);
  } else if (name.length > MAX_NAME_LENGTH || !NAME_FORMAT.test(name)) {
    const format = `at most ${MAX_NAME_LENGTH} lower-case letters and digits, with single hyphens between them`;
    forgive('name-format', 'name', `Write the name as ${format}.`);
  } else if (name.normalize() !== folderName.normalize()) {
    forgive(
      'name-mismatch',
      'name',
      `The name "${name}" differs from the folder's, "${folderName}". Make them one.`,
    );
  }

  const givenDescription = textField(document, 'description');
  const description = givenDescription || openingOf(body);
  if (!description) throw new Error('it has neither a description nor instructions. Add them.');
  if (!givenDescription) {
    const message =
      'There is no description, so the first line of the instructions is used. Say when to use the skill.';
    forgive('missing-description', 'description', message);
  } else if (description.length > MAX_DESCRIPTION_LENGTH) {
    const message = `The description has ${description.length} characters, and the model sees the first ${MAX_DESCRIPTION_LENGTH}. Shorten it.`;
    forgive('description-length', 'description', message);
  }

  const userOnly = /^(true|yes|on)$/i.test(textField(document, 'disable-model-invocation'));
  const described = `${description} ${textField(document, 'when_to_use')}`.trim();
  return { name, description: described, ...place, frontMatter, body, userOnly, leniencies };
}

/** A field as text, in any letter case. `name: 1.10` and `description: [Draft]` stay as they were typed. */
function textField({ frontMatter, typed }: Document, wanted: string): string {
  const key = Object.keys(frontMatter).find((candidate) => candidate.toLowerCase() === wanted) ?? wanted;
  const value = frontMatter[key] ?? '';
  if (typeof value === 'string' || typeof value === 'boolean') return String(value).trim();
  return plainText(typed.get(key)?.text ?? '');
}

function openingOf(body: string): string {
  const lines = body.split('\n', 50).map((line) => line.trim());
  const opening = lines.find((line) => line && !line.startsWith('#')) ?? lines[0] ?? '';
  return opening.replace(/^#+\s*/, '').slice(0, MAX_DESCRIPTION_LENGTH);
}
