import TurndownService from 'turndown';
import { withinTime } from '../time-limit.ts';

const NOT_CONTENT = /^(?:SCRIPT|STYLE|NOSCRIPT|TEMPLATE|IFRAME|NAV|SVG|SELECT|BUTTON|DIALOG)$/i;

/** Elements that pages do close, so that an open one means depth. */
const NESTS = /^(?:div|span|section|ul|ol|table|blockquote|b|i|em|font)$/i;

/** The parser and the converter both slow down with depth, and no real page comes near this. */
const MAX_DEPTH = 500;
/** Each takes kilobytes of memory. */
const MAX_TAGS = 150_000;

const HEAD_CHARACTERS = 8192;

/** The little of the DOM that the rules use. */
interface Element {
  nodeName: string;
  textContent: string;
  childNodes: ArrayLike<Element>;
  closest(selector: string): Element | null | undefined;
  children: ArrayLike<Element>;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null | undefined;
}

/** A page as Markdown, less scripts, styles and navigation, and with links that can be requested as they stand. */
export function htmlToMarkdown(html: string, base: URL): string {
  // The converter takes time in the square of some things that cannot be counted beforehand, such as a list's items.
  return (isTooLarge(html) ? undefined : withinTime(() => convert(html, base))) ?? withoutTags(html);
}

function convert(html: string, page: URL): string {
  const declared = /<base\s[^<>]*?href=["']?([^"'\s<>]+)/i.exec(html.slice(0, HEAD_CHARACTERS))?.[1] ?? '';
  const base = URL.canParse(declared, page.href) ? new URL(declared, page) : page;
  const service = new TurndownService({
    headingStyle: 'atx',
    bulletListMarker: '-',
  });
  // A model reads the text and copies from it, and `snake\_case` would mislead it.
  service.escape = (text) => text;
  const rule = (names: RegExp, write: (content: string, element: Element) => string): void => {
    service.addRule(names.source, {
      filter: (node) => names.test(node.nodeName),
      replacement: (content, node) => write(content, node as unknown as Element),
    });
  };
  const address = (element: Element, attribute: string): string | undefined => {
    const value = element.getAttribute(attribute);
    const url = value && !value.startsWith('#') && URL.canParse(value, base.href) && new URL(value, base);
    return url && /^(?:https?|mailto):/.test(url.href) ? url.href : undefined;
  };

  rule(/^TITLE$/, (content) => `Title: ${content}\n\n`);
  rule(/^A$/, (content, link) => {
    const [text, href] = [oneLine(content), address(link, 'href')];
    return text && href ? `[${text}](${href})` : content;
  });
  rule(/^IMG$/, (_, image) => {
    const [alt, source] = [image.getAttribute('alt'), address(image, 'src')];
    return alt ? `![${oneLine(alt)}](${source ?? ''})` : '';
  });
  rule(/^PRE$/, (_, block) => {
    const language = /language-(\S+)/.exec(block.querySelector('code')?.getAttribute('class') ?? '')?.[1];
    const code = codeIn(block).trimEnd();
    const longest = (code.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
    const fence = '`'.repeat(longest + 1);
    return `\n\n${fence}${language ?? ''}\n${code}\n${fence}\n\n`;
  });
  // Code with line numbers is often set in a table, and a cell of Markdown would put it all on one line.
  const layouts = new Map<unknown, boolean>();
  const inLayout = (element: Element): boolean => {
    const table = element.closest('table');
    if (!layouts.has(table)) layouts.set(table, Boolean(table?.querySelector('pre, table')));
    return layouts.get(table) === true;
  };
  rule(/^T[HD]$/, (content, cell) =>
    inLayout(cell) ? `\n\n${content}\n\n` : ` ${oneLine(content).replaceAll('|', '\\|')} |`,
  );
  rule(/^TR$/, (content, row) => (inLayout(row) ? content : `\n|${content}`));
  rule(/^T(?:HEAD|BODY|FOOT)$/, (content) => content);
  rule(/^TABLE$/, (content, table) => {
    if (inLayout(table)) return content;
    const columns = table.querySelector('tr')?.children.length ?? 0;
    return `\n\n${content.replace(/^\|.*$/m, (header) => `${header}\n|${' --- |'.repeat(columns)}`)}\n\n`;
  });
  rule(NOT_CONTENT, () => '');
  return service.turndown(html).trim();
}

/** Highlighters end lines with `<br>`, or put each in a `<div>`. */
function codeIn(node: Element): string {
  if (node.nodeName === 'BR') return '\n';
  if (node.nodeName === '#text') return node.textContent;
  const code = NOT_CONTENT.test(node.nodeName) ? '' : Array.from(node.childNodes, codeIn).join('');
  return node.nodeName === 'DIV' && code && !code.endsWith('\n') ? `${code}\n` : code;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function isTooLarge(html: string): boolean {
  let [tags, depth] = [0, 0];
  for (const [, closes, name = ''] of html.matchAll(/<(\/?)([a-z][\w-]*)/gi)) {
    if (NESTS.test(name)) depth = Math.max(0, depth + (closes ? -1 : 1));
    if (depth > MAX_DEPTH || (!closes && ++tags > MAX_TAGS)) return true;
  }
  return false;
}

/** The last resort: the words alone. */
function withoutTags(html: string): string {
  return oneLine(html.replace(/<(script|style)\b.*?(?:<\/\1>|$)|<[^<>]*>/gis, ' '));
}
