import { type ReactNode, useMemo, useState } from 'react';
import { formatNumber } from './format.ts';

/** A browser stalls on laying out megabytes, so longer text is shown a piece at a time. */
const PIECE_CHARS = 30_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*")(:)?|-?\d[\d.e+-]*|true|false|null/g;

export function Code({ text, json = false }: { text: string; json?: boolean }) {
  const [limit, setLimit] = useState(PIECE_CHARS);
  const [copied, setCopied] = useState(false);
  const shown = useMemo(() => {
    const piece = text.slice(0, limit);
    return json && limit === PIECE_CHARS ? highlight(piece) : piece;
  }, [text, json, limit]);

  return (
    <div className="code">
      <pre>{text ? shown : <span className="muted">(empty)</span>}</pre>
      <button
        type="button"
        className="copy"
        onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
        onBlur={() => setCopied(false)}
      >
        {copied ? 'Copied' : 'Copy'}
      </button>
      {text.length > limit && (
        <button type="button" className="more" onClick={() => setLimit(limit * 4)}>
          Show more ({formatNumber(text.length - limit)} characters left)
        </button>
      )}
    </div>
  );
}

export function JsonCode({ value }: { value: unknown }) {
  const text = useMemo(() => JSON.stringify(value, null, 2) ?? '', [value]);
  return <Code text={text} json />;
}

function highlight(text: string): ReactNode[] {
  const nodes: ReactNode[] = [];
  let end = 0;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(JSON_TOKEN)) {
    const kind = colon ? 'json-key' : string ? 'json-string' : 'json-literal';
    nodes.push(
      text.slice(end, index),
      <span key={index} className={kind}>
        {token}
      </span>,
    );
    end = index + token.length;
  }
  return [...nodes, text.slice(end)];
}
