export interface Panel {
  title: string;
  unit: string;
  bars: { label: string; role: 'subject' | 'peer' | 'floor'; value: number }[];
}

const COLUMNS = 2;
const PANEL_WIDTH = 420;
const LABEL_WIDTH = 140;
const BAR_WIDTH = 195;
const ROW_HEIGHT = 22;
const MARGIN = 20;

// It paints its own background, since a page's theme need not be the system's.
const STYLE = `
svg { --paper: #fff; --ink: #1f2328; --faint: #59636e; --bar: #8c959f; --accent: #0969da }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --bar: #656c76; --accent: #4493f8 }
}
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: var(--ink) }
.paper { fill: var(--paper) }
.title, .subject text { font-weight: 600 }
.subject rect { fill: var(--accent) }
.peer rect { fill: var(--bar) }
.floor rect { fill: none; stroke: var(--bar) }
.floor text, .caption { fill: var(--faint) }`;

/** Bars that start at zero, each panel on its own linear scale. */
export function drawChart(panels: Panel[], captions: string[]): string {
  const panelHeight = (Math.max(...panels.map(({ bars }) => bars.length)) + 2) * ROW_HEIGHT;
  const bottom = MARGIN + Math.ceil(panels.length / COLUMNS) * panelHeight;
  const width = MARGIN + COLUMNS * PANEL_WIDTH;
  const height = bottom + captions.length * ROW_HEIGHT;
  const drawn = panels.map((panel, index) => {
    const x = MARGIN + (index % COLUMNS) * PANEL_WIDTH;
    const y = MARGIN + Math.floor(index / COLUMNS) * panelHeight;
    return `<g transform="translate(${x} ${y})">\n${drawPanel(panel)}\n</g>`;
  });
  return `${[
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    '<title>toolspan beside its peers. Shorter bars are better.</title>',
    `<style>${STYLE}\n</style>`,
    `<rect class="paper" width="${width}" height="${height}" rx="6"/>`,
    ...drawn,
    ...captions.map(
      (line, index) =>
        `<text class="caption" x="${MARGIN}" y="${bottom + 4 + index * ROW_HEIGHT}">${line}</text>`,
    ),
    '</svg>',
  ].join('\n')}\n`;
}

function drawPanel({ title, unit, bars }: Panel): string {
  const largest = Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ label, role, value }, index) => {
    const length = Math.max(1, Math.round((BAR_WIDTH * value) / largest));
    return [
      `<g class="${role}" transform="translate(${LABEL_WIDTH} ${(index + 1) * ROW_HEIGHT})">`,
      `<text x="-8" y="12" text-anchor="end">${label}</text>`,
      `<rect width="${length}" height="15" rx="2"/>`,
      `<text x="${length + 6}" y="12">${value < 100 ? value.toFixed(1) : Math.round(value)} ${unit}</text>`,
      '</g>',
    ].join('');
  });
  return [`<text class="title" y="12">${title}</text>`, ...rows].join('\n');
}
