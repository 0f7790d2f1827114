import { printToStderr } from '../terminal/output.ts';
import { isLiveTerminal } from '../terminal/style.ts';

/**
 * Sets the terminal up for a chat, and returns the undo. Pastes are marked for the whole of it, so that one made
 * while the agent works is one prompt too.
 */
export function takeKeyboard(): () => void {
  if (!process.stdin.isTTY) return () => {};
  const markPastes = (mode: 'h' | 'l'): unknown => isLiveTerminal() && printToStderr(`\x1b[?2004${mode}`);
  const showTyping = hideTyping();
  function undo(): void {
    process.off('exit', undo);
    markPastes('l');
    showTyping();
  }
  markPastes('h');
  process.on('exit', undo);
  return undo;
}

/**
 * Stops the terminal from echoing keys that are typed while the agent works, which would tear the text being
 * drawn. They show at the next prompt. Raw mode would do too, but Ctrl-C must stay a signal. Returns the undo.
 */
function hideTyping(): () => void {
  if (process.platform === 'win32') return () => {};
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const stty = (...modes: string[]): void =>
    void spawnSync('stty', modes, { stdio: [0, 'ignore', 'ignore'] });
  stty('-echo', '-icanon');
  return () => stty('echo', 'icanon');
}
