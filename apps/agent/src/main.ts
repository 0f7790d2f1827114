import manifest from '../package.json' with { type: 'json' };
import { COMMANDS, type Command } from './cli/commands.ts';
import { helpText } from './cli/help.ts';
import { parseCommandLine } from './cli/parse.ts';
import { endProcess, refuseExit, stalled } from './process/exit.ts';
import { listenForInterrupts } from './process/interrupts.ts';
import { claimStdout, flushOutput, print, printJson, report, warn } from './terminal/output.ts';

/** Runs one command line, and ends the process: a tool that was abandoned must not keep it alive. */
export async function main(argv: string[]): Promise<never> {
  const interrupts = listenForInterrupts();
  let command: Command = COMMANDS.run;
  let flags = { json: argv.includes('--json'), debug: argv.includes('--debug') };

  async function dispatch(): Promise<number> {
    const line = await parseCommandLine(argv);
    command = line.command;
    flags = { json: line.flags.json ?? false, debug: line.flags.debug ?? false };
    if (line.flags.help || line.flags.version) {
      print(line.flags.help ? helpText(command) : `${manifest.version}\n`);
      return 0;
    }
    if (flags.debug) process.setSourceMapsEnabled(true);
    if (!command.guardsStdout) claimStdout();
    refuseExit();
    // A tool's stray timer or promise is no reason to end everyone's work.
    process.on('uncaughtException', (error) =>
      warn(`An error was thrown outside any call: ${describe(error)}`),
    );
    const namesFiles = 'persona' in line.flags || 'output-schema' in line.flags;
    const given = namesFiles ? (await import('./cli/file-flags.ts')).inlineFiles(line.flags) : line.flags;
    const { run } = await command.load();
    return run({ args: line.args, flags: given, signal: interrupts.signal, interrupts });
  }

  function describe(error: unknown): string {
    return error instanceof Error ? (flags.debug && error.stack) || error.message : String(error);
  }

  function fail(error: unknown): number {
    const interrupted = interrupts.signal.aborted;
    const given = (error as { code?: unknown } | undefined)?.code;
    const code = interrupted ? 'cancelled' : typeof given === 'string' ? given : 'error';
    const message = interrupted ? 'Interrupted.' : describe(error);
    report(message);
    if (flags.json) printJson({ ...command.emptyJson, error: { code, message } });
    return code === 'bad_usage' ? 2 : 1;
  }

  const exitCode = await Promise.race([dispatch(), interrupts.overdue, stalled()]).catch(fail);
  await flushOutput();
  endProcess(interrupts.exitCode() ?? exitCode);
}
