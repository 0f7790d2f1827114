import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { paintDiff } from './diff.ts';
import { paint } from './style.ts';

const { stripVTControlCharacters } = process.getBuiltinModule('node:util');

/** Renders Markdown that is still arriving. The caller has made it plain. */
export class MarkdownStream {
  #source = '';

  push(text: string): void {
    this.#source += text;
  }

  /** Takes the blocks that are complete, and renders the last, which may still grow. With `all`, it is taken too. */
  take(all = false): { complete: string; growing: string } {
    const tokens: Token[] = Lexer.lex(this.#source);
    const open = all ? tokens.length : tokens.findLastIndex((token) => token.type !== 'space');
    const growing = tokens.splice(Math.max(open, 0));
    if (all || tokens.length) this.#source = this.#rest(tokens, all);
    const complete = blocks(tokens, '\n\n');
    return { complete: complete && `${complete}\n${all ? '' : '\n'}`, growing: blocks(growing, '\n\n') };
  }

  /** Counted from the front, since the lexer trims the end of a block that is not closed yet. */
  #rest(taken: Token[], all: boolean): string {
    return all ? '' : this.#source.slice(taken.reduce((length, token) => length + token.raw.length, 0));
  }
}

function blocks(tokens: Token[], gap: string): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join(gap);
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case 'heading':
      return paint('bold', paint('underline', inline(token.tokens)));
    case 'paragraph':
      return inline(token.tokens);
    case 'text':
      return inline([token]);
    case 'code':
      return prefixed(token.lang === 'diff' ? paintDiff(token.text) : paint('cyan', token.text), '  ', '  ');
    case 'blockquote':
      return prefixed(blocks(token.tokens, '\n\n'), paint('dim', '│ '), paint('dim', '│ '));
    case 'list':
      return list(token);
    case 'table':
      return table(token);
    case 'hr':
      return paint('dim', '─'.repeat(40));
    case 'checkbox':
      return '';
    default:
      return token.raw.trim();
  }
}

function list({ items, ordered, start }: Tokens.List): string {
  const rows = items.map((item, index) => {
    const bullet = ordered ? `${Number(start) + index}. ` : '• ';
    const box = item.task ? (item.checked ? '[x] ' : '[ ] ') : '';
    return prefixed(box + blocks(item.tokens, '\n'), bullet, ' '.repeat(bullet.length));
  });
  return rows.join('\n');
}

function table({ header, rows }: Tokens.Table): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => inline(cell.tokens)));
  const width = (text = ''): number => [...stripVTControlCharacters(text)].length;
  const widths = header.map((_, column) => Math.max(...cells.map((row) => width(row[column]))));
  const [head = '', ...body] = cells.map((row) =>
    row
      .map((text, column) => text + ' '.repeat((widths[column] ?? 0) - width(text)))
      .join('  ')
      .trimEnd(),
  );
  return [paint('bold', head), paint('dim', widths.map((size) => '─'.repeat(size)).join('  ')), ...body].join(
    '\n',
  );
}

function inline(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(span).join('');
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return paint('bold', inline(token.tokens));
    case 'em':
      return paint('italic', inline(token.tokens));
    case 'del':
      return paint('strike', inline(token.tokens));
    case 'codespan':
      return paint('cyan', token.text);
    case 'link':
      return token.text === token.href
        ? paint('underline', token.href)
        : `${inline(token.tokens)} (${paint('underline', token.href)})`;
    case 'br':
      return '\n';
    case 'escape':
      return token.text;
    case 'checkbox':
      return '';
    case 'text':
      return token.tokens ? inline(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

function prefixed(text: string, first: string, others: string): string {
  return first + text.replaceAll('\n', `\n${others}`);
}
