import { COMMANDS, type Command } from './commands.ts';
import { FLAGS, type Flag, type Flags } from './flags.ts';
import { UsageError } from './usage-error.ts';

export interface CommandLine {
  command: Command;
  args: string[];
  flags: Flags;
}

const NAMED: Command[] = Object.values(COMMANDS).filter((command) => command !== COMMANDS.run);

/** Reads a command line. It is async only because the code that suggests near names loads on a mistake. */
export async function parseCommandLine(argv: readonly string[]): Promise<CommandLine> {
  const values: Record<string, unknown> = {};
  const words: string[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    if (!/^--?[a-z][\w-]*(=|$)/i.test(word)) {
      words.push(word);
      continue;
    }
    const [, typed = '', inline] = /^([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const [name, flag] = findFlag(typed) ?? (await unknownFlag(typed));
    const value = readValue(typed, flag, inline, rest);
    values[name] = flag.kind === 'list' ? [...((values[name] as string[] | undefined) ?? []), value] : value;
  }

  const flags = values as Flags;
  if (
    words[0] === 'help' &&
    words.length <= 2 &&
    (!words[1] || NAMED.some(({ name }) => name === words[1]))
  ) {
    words.shift();
    flags.help = true;
  }
  const command = NAMED.find(({ name }) => name === words[0]) ?? COMMANDS.run;
  const args = [...words.slice(command === COMMANDS.run ? 0 : 1), ...rest];
  if (flags.help || flags.version) return { command, args, flags };

  if (command === COMMANDS.run && words.length === 1 && !rest.length)
    await refuseNearCommand(words[0] as string);
  checkFit(command, args, flags);
  return { command, args, flags };
}

function findFlag(typed: string): [string, Flag] | undefined {
  return [...FLAGS].find(([name, { short }]) => typed === `--${name}` || (short && typed === `-${short}`));
}

async function unknownFlag(typed: string): Promise<never> {
  const { nearNames } = await import('@toolspan/tools-generics/internal');
  const [near] = nearNames(typed.replace(/^-+/, ''), FLAGS.keys());
  throw new UsageError(
    `Unknown flag ${typed}. ${near ? `Did you mean --${near}? ` : ''}See toolspan --help.`,
  );
}

function readValue(
  typed: string,
  flag: Flag,
  inline: string | undefined,
  rest: string[],
): string | number | true {
  if (!flag.value) {
    if (inline !== undefined) throw new UsageError(`${typed} takes no value.`);
    return true;
  }
  const [next] = rest;
  // An optional value is one word: anything longer is the prompt.
  const follows =
    next !== undefined && (flag.kind === 'optional' ? /^[^-\s]\S*$/.test(next) : !findFlag(next));
  const text = inline ?? (follows ? rest.shift() : undefined);
  if (text === undefined) {
    if (flag.kind === 'optional') return '';
    throw new UsageError(`${typed} needs a value: ${typed} ${flag.choices?.join('|') ?? flag.value}.`);
  }
  if (flag.choices && !flag.choices.includes(text)) {
    throw new UsageError(`${typed} takes one of ${flag.choices.join(', ')}, not "${text}".`);
  }
  if (flag.kind !== 'count' && flag.kind !== 'number') return text;

  const number = text.trim() ? Number(text) : Number.NaN;
  const { min = 0 } = flag;
  if (number >= min && (flag.kind === 'count' ? Number.isSafeInteger(number) : Number.isFinite(number)))
    return number;
  throw new UsageError(
    `${typed} takes a ${flag.kind === 'count' ? 'whole ' : ''}number from ${min} up, not "${text}".`,
  );
}

/** A mistyped command must not go to a model as a prompt. */
async function refuseNearCommand(word: string): Promise<void> {
  if (!/^\w{3,16}$/.test(word)) return;
  const { editDistance } = await import('@toolspan/tools-generics/internal');
  const near = NAMED.find(({ name }) => editDistance(word.toLowerCase(), name) <= (name.length > 6 ? 2 : 1));
  if (near)
    throw new UsageError(
      `Unknown command "${word}". Did you mean toolspan ${near.name}? For a prompt, use -p ${word}.`,
    );
}

function checkFit(command: Command, args: string[], flags: Flags): void {
  for (const name of Object.keys(flags)) {
    if (FLAGS.get(name)?.commands?.includes(command.name) === false) {
      throw new UsageError(`--${name} does not go with toolspan ${command.usage}. See toolspan --help.`);
    }
  }
  if (flags.strategy === 'ptrr' && flags.selection === 'native')
    throw new UsageError('--strategy ptrr builds on structured selection. Leave out --selection native.');
  const [least, most] = command.args;
  if (args.length < least) throw new UsageError(`Usage: toolspan ${command.usage}`);
  if (args.length > most) {
    throw new UsageError(
      `Unexpected "${args[most]}". Usage: toolspan ${command.usage}. Quote a prompt or JSON that has spaces.`,
    );
  }
}
