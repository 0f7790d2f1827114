import TurndownService from 'turndown';

const NOT_CONTENT = /^(?:SCRIPT|STYLE|NOSCRIPT|TEMPLATE|IFRAME|NAV|SVG|SELECT|BUTTON|DIALOG)$/i;

/** The parser and the converter both slow down with depth, and no real page comes near this. */
const MAX_DEPTH = 500;

/** The little of the DOM that the rules use. */
interface Element {
  textContent: string;
  children: ArrayLike<Element>;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null | undefined;
}

/** A page as Markdown, less scripts, styles and navigation, and with links that can be requested as they stand. */
export function htmlToMarkdown(html: string, base: URL): string {
  if (isTooDeep(html)) return withoutTags(html);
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
    const fence = block.textContent.includes('```') ? '~~~~' : '```';
    return `\n\n${fence}${language ?? ''}\n${block.textContent.trimEnd()}\n${fence}\n\n`;
  });
  rule(/^T[HD]$/, (content) => ` ${oneLine(content).replaceAll('|', '\\|')} |`);
  rule(/^TR$/, (content) => `\n|${content}`);
  rule(/^T(?:HEAD|BODY|FOOT)$/, (content) => content);
  rule(/^TABLE$/, (content, table) => {
    const columns = table.querySelector('tr')?.children.length ?? 0;
    return `\n\n${content.replace(/^\|.*$/m, (header) => `${header}\n|${' --- |'.repeat(columns)}`)}\n\n`;
  });
  rule(NOT_CONTENT, () => '');
  try {
    return service.turndown(html).trim();
  } catch {
    // Tags that the check above doesn't count can still nest until the stack overflows.
    return withoutTags(html);
  }
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function isTooDeep(html: string): boolean {
  let depth = 0;
  for (const [, closes] of html.matchAll(
    /<(\/?)(?:div|span|section|ul|ol|table|blockquote|b|i|em|font)\b/gi,
  )) {
    depth = Math.max(0, depth + (closes ? -1 : 1));
    if (depth > MAX_DEPTH) return true;
  }
  return false;
}

function withoutTags(html: string): string {
  return oneLine(html.replace(/<[^<>]*>/g, ' '));
}
