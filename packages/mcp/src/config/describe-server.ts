import type { McpServerEntry } from './server-config.ts';

const SECRET_FLAG = /^--?[\w-]*(?:key|token|secret|password|passwd|bearer)$/i;
/** Only a plain word is hidden, so that hiding can't conceal a command from someone asked to trust it. */
const PLAIN_WORD = /^\w[\w.+=~-]*$/;
const NAMED_SECRET = /((?:key|token|secret|password|passwd)(?:=|: ?)|\b(?:bearer|basic) )\w[\w.+=~%-]*/gi;
const URL_PASSWORD = /(:\/\/[\w.%-]*:)[\w.+=~%!-]+(?=@)/g;

/** One line that says what the entry would run or reach. Variables stay unexpanded, and secrets are hidden. */
export function describeServer(config: McpServerEntry): string {
  if (config.url !== undefined) {
    const headers = Object.entries(config.headers ?? {}).map(([name, value]) => name + variablesIn(value));
    const oauth = variablesIn(Object.values(config.oauth ?? {}).join(' '));
    return printable(
      hideSecrets(config.url) +
        notesOf(headers.length && `headers: ${headers.join(', ')}`, oauth && `oauth${oauth}`),
    );
  }
  const words = [config.command, ...(config.args ?? [])].map((word, index, all) =>
    SECRET_FLAG.test(all[index - 1] ?? '') && PLAIN_WORD.test(word) ? '***' : quoted(hideSecrets(word)),
  );
  const env = Object.entries(config.env ?? {}).map(([name, value]) => name + variablesIn(value));
  return printable(
    words.join(' ') + notesOf(config.cwd && `in ${config.cwd}`, env.length && `env: ${env.join(', ')}`),
  );
}

function notesOf(...notes: unknown[]): string {
  return notes.some(Boolean) ? ` (${notes.filter(Boolean).join('; ')})` : '';
}

/** Which of the user's variables and files a value would hand over is part of what they are asked to trust. */
function variablesIn(value: string): string {
  const names = Array.from(
    value.matchAll(/(?:\$\{(?:env:)?|\{env:)((?:input:)?\w[\w-]*)/g),
    (match) => `$${match[1]}`,
  ).concat(value.match(/\{file:[^{}]*\}/g) ?? []);
  return names.length ? ` from ${names.join(' and ')}` : '';
}

function hideSecrets(word: string): string {
  return word
    .replace(URL_PASSWORD, '$1***')
    .replace(NAMED_SECRET, (all, name, at, whole) =>
      /^&?$/.test(whole.charAt(at + all.length)) ? `${name}***` : all,
    );
}

function quoted(word: string): string {
  return word === '' || /[\s"']/.test(word) ? JSON.stringify(word) : word;
}

function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}
