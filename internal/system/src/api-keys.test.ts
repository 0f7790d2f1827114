import { expect, test } from 'vitest';
import { ALL_KEYS, environmentWithout, MODEL_KEYS, outputWithout } from './api-keys.ts';

const KEY = 'made-up-key-0123456789';

test("another service's key is kept only where the models' keys alone are hidden", () => {
  const env = { AZURE_OPENAI_KEY: KEY, COPY: `Bearer ${KEY}`, MAPS_API_KEY: 'maps', HOME: '/home' };
  expect(environmentWithout(MODEL_KEYS, env)).toEqual({ MAPS_API_KEY: 'maps', HOME: '/home' });
  expect(environmentWithout(ALL_KEYS, env)).toEqual({ HOME: '/home' });
});

test('a key is removed from output whole, even if it holds another or was set with a line end', () => {
  const env = { OPENAI_API_KEY: `${KEY}\r`, ANTHROPIC_API_KEY: `${KEY}-longer`, LOCAL_API_KEY: 'ollama' };
  expect(outputWithout(ALL_KEYS, env, `${KEY} ${KEY}-longer ollama`)).toBe(
    '[API key removed] [API key removed] ollama',
  );
});
