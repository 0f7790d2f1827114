import { it } from 'vitest';
import { defineGraph } from './definition.ts';

it('takes only the names of its nodes as start and next', () => {
  defineGraph({
    name: 'g',
    start: 'B',
    nodes: [
      { name: 'A', usr_prompt: '', next: ['B'] },
      { name: 'B', usr_prompt: '' },
    ],
  });
  // @ts-expect-error There is no node C.
  defineGraph({ name: 'g', nodes: [{ name: 'A', usr_prompt: '', next: 'C' }] });
});
