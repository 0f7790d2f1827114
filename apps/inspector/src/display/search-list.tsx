import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { formatNumber } from './format.ts';
import { type Item, search } from './search.ts';

interface Props {
  /** What the items are, in the plural. */
  noun: string;
  items: readonly Item[];
  chosen: string | undefined;
  linkOf(id: string): string;
  children?: ReactNode;
}

type Row = { top: number } & (
  | { item: Item; place: number }
  | { item?: undefined; group: string; count: number }
);

const ITEM_PX = 48;
const GROUP_PX = 32;
/** Only the rows in view, and this much on either side, are drawn. */
const MARGIN_PX = 400;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** A search box over a grouped list of any length. The focus stays in the box while the arrow keys move in the list. */
export function SearchList({ noun, items, chosen, linkOf, children }: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [text, setText] = useState('');
  const [activeId, setActiveId] = useState(chosen);
  const [scrolled, setScrolled] = useState(0);
  const { rows, options, height } = useMemo(() => layOut(search(items, text)), [items, text]);
  const active = options.find((row) => row.item.id === activeId) ?? options[0];
  const activeTop = active?.top ?? 0;

  useEffect(() => {
    if (chosen) setActiveId(chosen);
  }, [chosen]);
  // A narrow window hides the list, which may come back at another place with no scroll event.
  useEffect(() => {
    const box = scroller.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setScrolled(box.scrollTop));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const lowest = activeTop + ITEM_PX - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), activeTop - GROUP_PX);
  }, [activeTop]);

  function find(next: string): void {
    setText(next);
    setActiveId(undefined);
    scroller.current?.scrollTo(0, 0);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const step = STEPS[event.key];
    if (step && active) {
      setActiveId(options[Math.max(0, Math.min(options.length - 1, active.place + step))]?.item.id);
    } else if (event.key === 'Enter' && active) {
      location.hash = linkOf(active.item.id);
      focusMain();
    } else if (event.key === 'Escape') find('');
    else return;
    event.preventDefault();
  }

  const inView = (row: Row): boolean =>
    row === active || (row.top > scrolled - MARGIN_PX && row.top < scrolled + screen.height + MARGIN_PX);

  return (
    <aside className="side" aria-label={noun}>
      <div className="search">
        <input
          role="combobox"
          aria-label={`Search ${noun}`}
          aria-expanded="true"
          aria-controls={id}
          aria-activedescendant={active && `${id}-${active.place}`}
          placeholder={`Search ${noun}`}
          spellCheck={false}
          autoComplete="off"
          value={text}
          onChange={(event) => find(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <kbd>/</kbd>
      </div>
      <div
        className="rows"
        ref={scroller}
        tabIndex={-1}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      >
        <div id={id} role="listbox" aria-label={noun} style={{ height }}>
          {rows.filter(inView).map((row) =>
            row.item ? (
              <a
                key={`item ${row.item.id}`}
                id={`${id}-${row.place}`}
                role="option"
                tabIndex={-1}
                href={linkOf(row.item.id)}
                className={row === active ? 'row active' : 'row'}
                aria-selected={row.item.id === chosen}
                aria-posinset={row.place + 1}
                aria-setsize={options.length}
                style={{ top: row.top, height: ITEM_PX }}
              >
                <strong>{row.item.title}</strong>
                <span>{row.item.detail}</span>
              </a>
            ) : (
              <div
                key={`group ${row.group}`}
                className="group"
                title={row.group}
                style={{ top: row.top, height: GROUP_PX }}
              >
                <span>
                  <bdi>{row.group}</bdi>
                </span>
                {formatNumber(row.count)}
              </div>
            ),
          )}
        </div>
        {!options.length && (
          <p className="none">{text ? `No ${noun} match “${text}”.` : `No ${noun} yet.`}</p>
        )}
      </div>
      <footer>
        <span role="status">
          {text && `${formatNumber(options.length)} of `}
          {formatNumber(items.length)} {items.length === 1 ? noun.slice(0, -1) : noun}
        </span>
        {children}
      </footer>
    </aside>
  );
}

function focusMain(): void {
  const main = document.querySelector('main');
  if (main?.offsetParent) main.focus();
  // A narrow window shows the main pane only once the address has changed.
  else addEventListener('hashchange', () => requestAnimationFrame(() => main?.focus()), { once: true });
}

function layOut(groups: Map<string, Item[]>) {
  const rows: Row[] = [];
  const options: (Row & { item: Item })[] = [];
  let height = 0;
  for (const [group, items] of groups) {
    rows.push({ top: height, group, count: items.length });
    height += GROUP_PX;
    for (const item of items) {
      const row = { top: height, item, place: options.length };
      rows.push(row);
      options.push(row);
      height += ITEM_PX;
    }
  }
  return { rows, options, height };
}
