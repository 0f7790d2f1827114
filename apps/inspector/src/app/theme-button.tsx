import { useLayoutEffect, useState } from 'react';

const THEMES = ['system', 'light', 'dark'];

// A cookie is shared by every port of a host, and the port changes at each start.
function savedTheme(): string {
  return /(?:^|; )toolspan-theme=(light|dark)/.exec(document.cookie)?.[1] ?? 'system';
}

export function ThemeButton() {
  const [theme, setTheme] = useState(savedTheme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function next(): void {
    const chosen = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] as string;
    // biome-ignore lint/suspicious/noDocumentCookie: older Safari and Firefox lack the Cookie Store API
    document.cookie = `toolspan-theme=${chosen}; max-age=31536000; samesite=strict`;
    setTheme(chosen);
  }

  return (
    <button
      type="button"
      className="quiet theme"
      aria-label={`Theme: ${theme}`}
      title={`Theme: ${theme}`}
      onClick={next}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle
          cx="8"
          cy="8"
          r="6"
          fill={theme === 'dark' ? 'currentColor' : 'none'}
          stroke="currentColor"
          strokeWidth="1.5"
        />
        {theme === 'system' && <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />}
      </svg>
      <span>{theme}</span>
    </button>
  );
}
