/** Text that belongs to the model's format. Nothing else in a prompt can become a special token. */
export interface Markup {
  readonly markup: string;
}

export type Prompt = readonly (string | Markup)[];

export interface Turn {
  readonly role: 'system' | 'user' | 'assistant';
  readonly content: Prompt;
}

export function markup(text: string): Markup {
  return { markup: text };
}

export function joinPrompts(prompts: readonly Prompt[], separator: string): Prompt {
  return prompts.flatMap((prompt, index) => (index === 0 ? prompt : [separator, ...prompt]));
}
