import { homedir } from 'node:os';

export interface CommandLine {
  words: string[];
  /** It has a pipe, a chain or a redirection, so only a shell can run it. */
  needsShell: boolean;
}

/**
 * Splits a command line as a shell would, without expanding variables or globs as `shell-quote` does.
 * On Windows a backslash is part of a path, and escapes nothing.
 */
export function splitCommand(line: string): CommandLine {
  const escapes = process.platform !== 'win32';
  const words: string[] = [];
  let needsShell = false;
  let word: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < line.length; at++) {
    const char = line.charAt(at);
    const next = line.charAt(at + 1);
    if (char === quote) {
      quote = undefined;
    } else if (char === '\\' && escapes && next && (!quote || (quote === '"' && '"\\$`\n'.includes(next)))) {
      // Before a line end, a backslash only joins the lines.
      if (line[++at] !== '\n') word = (word ?? '') + next;
    } else if (quote) {
      word += char;
    } else if (char === '"' || char === "'") {
      quote = char;
      word ??= '';
    } else if (/\s/.test(char)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (char === '~' && word === undefined && /^[/\\\s]?$/.test(next)) {
      word = homedir();
    } else {
      // A lone `&` is left alone: it is far more often part of a URL.
      needsShell ||= '|;<>'.includes(char) || (char === '&' && next === '&');
      word = (word ?? '') + char;
    }
  }
  if (quote) throw new SyntaxError(`The command has a ${quote} that is never closed.`);
  if (word !== undefined) words.push(word);
  return { words, needsShell };
}
