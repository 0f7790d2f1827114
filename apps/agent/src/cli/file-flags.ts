import { toAnswerSchema } from '@toolspan/loop/internal';
import { messageOf } from '@toolspan/tools-generics/internal';
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { readTextFile } from 'toolspan-system/text-file';
import type { Flags } from './flags.ts';
import { UsageError } from './usage-error.ts';

/**
 * Puts the text of `--persona` into `system`, and makes `--output-schema` plain inline JSON.
 * Either may be a pipe, which can be read only once.
 */
export function inlineFiles({ persona, ...flags }: Flags): Flags {
  if (persona !== undefined)
    flags.system = [readNamedFile('--persona', persona).trim(), flags.system].filter(Boolean).join('\n\n');
  if (flags['output-schema'] !== undefined) flags['output-schema'] = readSchema(flags['output-schema']);
  return flags;
}

/** The text of a file that a flag names. */
export function readNamedFile(flag: string, file: string): string {
  try {
    return readTextFile(file, { pipe: true });
  } catch (error) {
    throw new UsageError(`${flag} ${file}: ${messageOf(error)}.`);
  }
}

export function isInline(schema: string): boolean {
  return schema.trimStart().startsWith('{');
}

function readSchema(given: string): string {
  const text = isInline(given) ? given : readNamedFile('--output-schema', given);
  try {
    return JSON.stringify(toAnswerSchema(parseLeniently(text)).json);
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error).replace(/\.$/, '');
    throw new UsageError(
      `--output-schema${isInline(given) ? '' : ` ${given}`} is not a JSON Schema: ${cause}.`,
    );
  }
}

/** JSON, with the comments and trailing commas that editors allow. */
function parseLeniently(text: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return getNodeValue(tree as Node);
  throw new Error(
    `${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split('\n').length}`,
  );
}
