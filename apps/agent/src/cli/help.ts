import { COMMANDS, type Command } from './commands.ts';
import { FLAG_GROUPS, type Flag } from './flags.ts';

const ENVIRONMENT = `Environment:
  OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_DEFAULT_MODEL, ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL,
  TOOLSPAN_MODEL, TOOLSPAN_PYTHON, TOOLSPAN_HOME. With no key and no model, the embedded model runs.`;

/** The help for one command. That of a run lists all commands and flags. */
export function helpText(command: Command): string {
  const isMain = command === COMMANDS.run;
  const commands: Command[] = isMain ? Object.values(COMMANDS) : [command];
  const groups = Object.entries(FLAG_GROUPS).map(([title, group]) => {
    const flags = Object.entries<Flag>(group).filter(
      ([, flag]) => isMain || (flag.commands?.includes(command.name) ?? true),
    );
    return section(title, flags.map(flagRow));
  });
  const usage = section(
    'Usage',
    commands.map(({ usage, summary }) => [`toolspan ${usage}`, summary]),
  );
  const intro = 'toolspan lets any model call TypeScript and Python tools, MCP servers and skills.';
  return `${[intro, usage, ...groups, ENVIRONMENT].filter(Boolean).join('\n\n')}\n`;
}

function flagRow([name, flag]: [string, Flag]): [string, string] {
  const value = flag.choices?.join('|') ?? flag.value;
  const shown = flag.kind === 'optional' ? ` [${value}]` : value ? ` ${value}` : '';
  return [`${flag.short ? `-${flag.short},` : '   '} --${name}${shown}`, flag.help];
}

function section(title: string, rows: [string, string][]): string {
  return rows.length
    ? [`${title}:`, ...rows.map(([left, right]) => `  ${left.padEnd(34)} ${right}`)].join('\n')
    : '';
}
