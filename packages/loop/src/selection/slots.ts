export const TOOLS_SLOT = 'auto:tools_doc_code_tools';
export const RESULTS_SLOT = 'auto:tools_results';

export type Slot = typeof TOOLS_SLOT | typeof RESULTS_SLOT;

const SLOT = /\{\{\s*(auto:tools_doc_code_tools|auto:tools_results)\s*\}\}/g;

export function hasSlot(system: string, slot: Slot): boolean {
  return [...system.matchAll(SLOT)].some(([, name]) => name === slot);
}

/** Fills in one pass, so a slot's name inside a tool's text or a result stays text. */
export function fillSlots(system: string, texts: Record<Slot, string>): string {
  return system.replace(SLOT, (_, slot: Slot) => texts[slot]);
}

export function paragraphs(...texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
