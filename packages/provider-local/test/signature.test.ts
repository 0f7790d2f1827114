import { expect, it } from 'vitest';
import { signatureOf } from '../src/prompt/signature.ts';

it('shows a small model a tool in one line, with the first sentence of each description', () => {
  const inputSchema = {
    properties: {
      depot: { type: 'string', description: 'A code, e.g. LDS. Any case.' },
      order: { enum: ['old', 'new'] },
      stops: { items: { $ref: '#/$defs/Stop' } },
    },
    required: ['depot'],
    $defs: { Stop: { properties: { next: { $ref: '#/$defs/Stop' } } } },
  };
  expect(signatureOf({ name: 'find', description: 'Find\nparcels. Slowly.', inputSchema })).toBe(
    'find(depot: string (A code, e.g. LDS.), order?: "old" | "new", stops?: list of {next?: object}): Find parcels.',
  );
});

it('keeps the items of a list, such as the skills', () => {
  const description =
    'Load a skill. Do it first.\n\nSkills:\n- pdf: Fills forms. And more.\n- csv: Sums columns';
  expect(signatureOf({ name: 'skill', description, inputSchema: {} })).toBe(
    'skill(): Load a skill.\n  - pdf: Fills forms.\n  - csv: Sums columns',
  );
});
