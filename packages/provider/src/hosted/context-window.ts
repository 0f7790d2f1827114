/** Where a family's windows differ, or a reply's share is set aside, the smaller figure stands. */
const WINDOWS: readonly [family: RegExp, tokens: number][] = [
  [/^gpt-5.*-chat/, 128_000],
  [/^gpt-[56]/, 272_000],
  [/^gpt-4\.1/, 1_000_000],
  [/^(gpt-4o|chatgpt-4o|gpt-4-turbo|o1-mini|o1-preview)/, 128_000],
  [/^o[134](-|$)/, 200_000],
  [/^gpt-3\.5/, 16_385],
  [/^gpt-4(-0\d+)?$/, 8192],
  [/claude-[a-z]+-(4[.-][6-9]|5)(?!\d)/, 1_000_000],
  [/claude-/, 200_000],
  [/^gemini-(4-|([\d.]+-)?(pro|flash))/, 1_000_000],
  [/^deepseek-(flash|v4)/, 1_000_000],
  [/^deepseek-(chat|reasoner)/, 128_000],
];

/** The context window of a hosted model. An open model has none here: its window is a setting of its server. */
export function contextWindowOf(name: string): number | undefined {
  const bare = name.slice(name.lastIndexOf('/') + 1).replace(/^ft:/, '');
  return WINDOWS.find(([family]) => family.test(bare))?.[1];
}
