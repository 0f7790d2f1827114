// A class with state, and a tool with an explicit schema. The list lasts as long as the process.
import { Tool, toolError, wrapMCPTool } from '@toolspan/tools-generics';
import { z } from 'zod';

type Change = { action: 'add'; text: string } | { action: 'tick' | 'remove' /** @integer */; id: number };

const items = new Map<number, { id: number; text: string; done: boolean }>();

/**
 * @doc-code-tool
 * @purpose Keep a checklist of the steps of a task
 * @capabilities add a step, tick it off, remove it
 * @output The step that changed
 * @bestFor tasks with more than three steps
 * @mutates
 */
export class EditChecklistTool extends Tool {
  #lastId = 0;

  use = (change: Change) => {
    if (change.action === 'add') {
      const added = { id: ++this.#lastId, text: change.text, done: false };
      items.set(added.id, added);
      return added;
    }
    const item = items.get(change.id);
    if (!item) return toolError(`There is no step ${change.id}. Call read_checklist to see the steps.`);
    if (change.action === 'tick') item.done = true;
    else items.delete(item.id);
    return item;
  };
}

export const readChecklist = wrapMCPTool({
  name: 'read_checklist',
  description: 'List the steps of the checklist.',
  inputSchema: z.object({
    openOnly: z.boolean().default(false).describe('Leave out the steps that are done.'),
  }),
  annotations: { mutates: false },
  handler: ({ openOnly }) => [...items.values()].filter((item) => !(openOnly && item.done)),
});
