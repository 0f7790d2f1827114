/**
 * Stops the terminal from echoing keys that are typed while the agent works, which would tear the text being
 * drawn. They show at the next prompt. Raw mode would do too, but Ctrl-C must stay a signal. Returns the undo.
 */
export function hideTyping(): () => void {
  if (!process.stdin.isTTY || process.platform === 'win32') return () => {};
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const stty = (...modes: string[]): void =>
    void spawnSync('stty', modes, { stdio: [0, 'ignore', 'ignore'] });
  stty('-echo', '-icanon');
  return () => stty('echo', 'icanon');
}
