import { UsageError } from '../cli/usage-error.ts';

/** `repo/findTodos` has the namespace `['repo']` and the words `['find', 'todos']`. */
export interface NewName {
  namespace: string[];
  words: string[];
}

const MAX_LENGTH = 64;
const PART = /^[a-z][a-z\d]*([_-][a-z\d]+)*$/i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;
const NEVER_LOADED = /^(tests?|node_modules)$/i;

export function readName(typed: string): NewName {
  const refuse = (why: string): never => {
    throw new UsageError(`${JSON.stringify(typed)} cannot be the name: ${why}.`);
  };
  const parts = typed.split(/[\\/]/);
  if (!parts.every((part) => PART.test(part)))
    refuse(
      'start with a letter, and use letters, digits and single "_" or "-", as in find_todos or repo/find_todos',
    );
  const device = parts.find((part) => WINDOWS_DEVICE.test(part));
  if (device) refuse(`Windows allows no file named ${device}`);
  const namespace = parts.slice(0, -1);
  const skipped = namespace.find((part) => NEVER_LOADED.test(part));
  if (skipped) refuse(`a folder named ${skipped} is never searched for tools`);
  const words = String(parts.at(-1))
    .split(/[_-]|(?<=[a-z\d])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  if ([...namespace, ...words].join('_').length > MAX_LENGTH)
    refuse(`it is longer than ${MAX_LENGTH} characters`);
  return { namespace, words };
}
