import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import stringWidth from 'string-width';
import { paintDiff } from './diff.ts';
import { paint } from './style.ts';

/** Reading emphasis and links takes about a step for each mark and character. Past this, they show as typed. */
const MAX_INLINE_STEPS = 1_000_000;

const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){40}/m;

class BoundedLexer extends Lexer {
  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    const marks = text.match(/[*_~[]/g)?.length ?? 0;
    if (marks * text.length <= MAX_INLINE_STEPS) return super.inlineTokens(text, tokens);
    tokens.push({ type: 'text', raw: text, text });
    return tokens;
  }
}

/** Renders Markdown that is still arriving. The caller has made it plain. */
export class MarkdownStream {
  #source = '';

  push(text: string): void {
    this.#source += text;
  }

  /** Takes the blocks that are complete, and renders the last, which may still grow. With `all`, it is taken too. */
  take(all = false): { complete: string; growing: string } {
    const tokens = lex(this.#source);
    const open = all ? tokens.length : tokens.findLastIndex((token) => token.type !== 'space');
    const taken = tokens.slice(0, Math.max(open, 0));
    // Counted from the front, since the lexer trims the end of a block that is not closed yet.
    const raw = taken.map((token) => token.raw).join('');
    // It also drops or rewrites some odd blocks. Then the place to cut is not known, and the text stays open.
    if (!all && !this.#source.startsWith(raw)) return { complete: '', growing: blocks(tokens, '\n\n') };
    this.#source = all ? '' : this.#source.slice(raw.length);
    const complete = blocks(taken, '\n\n');
    return {
      complete: complete && `${complete}\n${all ? '' : '\n'}`,
      growing: blocks(tokens.slice(taken.length), '\n\n'),
    };
  }
}

/** Text that is nested too deep for the stack, or for a screen, stays as it is. */
function lex(source: string): Token[] {
  if (!TOO_DEEP.test(source)) return new BoundedLexer().lex(source);
  return [{ type: 'html', raw: source }];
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

function list({ items, ordered }: Tokens.List): string {
  const rows = items.map((item) => {
    // A model may mean its numbers, as in a list of years, so they are not counted anew.
    const bullet = ordered ? `${/\d+/.exec(item.raw)}. ` : '• ';
    const box = item.task ? (item.checked ? '[x] ' : '[ ] ') : '';
    return prefixed(box + blocks(item.tokens, '\n'), bullet, ' '.repeat(bullet.length));
  });
  return rows.join('\n');
}

function table({ header, rows }: Tokens.Table): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => inline(cell.tokens)));
  const width = (text = ''): number => stringWidth(text);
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
