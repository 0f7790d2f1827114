import { COMMANDS, type Command } from './commands.ts';
import { FLAG_GROUPS, type Flag } from './flags.ts';

const INTRO = 'toolspan lets any model call TypeScript and Python tools, MCP servers and skills.';
const ENVIRONMENT = `Environment:
  OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_DEFAULT_MODEL, ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL,
  TOOLSPAN_MODEL, TOOLSPAN_PYTHON, TOOLSPAN_HOME. With no key and no model, the embedded model runs.`;

/** The help for one command, with its own flags first. That of a run lists all commands and flags. */
export function helpText(command: Command): string {
  const isMain = command === COMMANDS.run;
  const commands: Command[] = isMain ? Object.values(COMMANDS) : [command];
  const usage = section(
    'Usage',
    commands.map(({ usage, summary }) => [`toolspan ${usage}`, summary]),
  );
  const examples = ['Examples:', ...command.examples.map((line) => `  toolspan ${line}`.trimEnd())].join(
    '\n',
  );
  const groups = FLAG_GROUPS.map(({ title, flags }) => ({
    title: command.headings?.[title] ?? title,
    flags: flags.filter(([, flag]) => isMain || (usersOf(flag)?.includes(command.name) ?? true)),
  }));
  const fewestTakers = ({ flags }: (typeof groups)[number]): number =>
    Math.min(...flags.map(([, flag]) => usersOf(flag)?.length ?? Infinity), 3);
  if (!isMain) groups.sort((a, b) => fewestTakers(a) - fewestTakers(b));
  const sections = groups.map(({ title, flags }) => section(title, flags.map(flagRow)));
  const parts = isMain
    ? [
        INTRO,
        usage,
        examples,
        ...sections,
        ENVIRONMENT,
        'For the flags of one command: toolspan COMMAND --help',
      ]
    : [usage, examples, ...sections];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function usersOf(flag: Flag): readonly string[] | undefined {
  return flag.commands ?? flag.usedBy;
}

function flagRow([name, flag]: [string, Flag]): [string, string] {
  const value = flag.choices?.join('|') ?? flag.value;
  const shown = flag.kind === 'optional' ? ` [${value}]` : value ? ` ${value}` : '';
  return [`${flag.short ? `-${flag.short},` : '   '} --${name}${shown}`, flag.help];
}

function section(title: string, rows: [string, string][]): string {
  return rows.length
    ? [`${title}:`, ...rows.map(([left, right]) => `  ${left.padEnd(35)} ${right}`)].join('\n')
    : '';
}
