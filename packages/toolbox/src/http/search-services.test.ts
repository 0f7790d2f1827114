import { expect, test } from 'vitest';
import { searchRequest, searchResults } from './search-services.ts';

test("Brave's key goes in a header, never in the address that prompts show", () => {
  const { url, headers } = searchRequest('green tea', { BRAVE_API_KEY: 'key' });
  expect(url.href).toBe('https://api.search.brave.com/res/v1/web/search?q=green+tea');
  expect(headers?.['x-subscription-token']).toBe('key');
});

test("Brave's results lose their markup", () => {
  const results = [{ title: 'Tea', url: 'https://tea.test', description: 'Green <strong>tea</strong>' }];
  expect(searchResults({ web: { results } })).toEqual([
    { title: 'Tea', url: 'https://tea.test', summary: 'Green tea' },
  ]);
});
