import { spawn } from 'node:child_process';

/** Shows an address in the user's browser, if there is one. The address is printed too, so a failure is silent. */
export function openBrowser(url: string): void {
  const [command, ...args] = opener();
  if (!command) return;
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

function opener(): string[] {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return [BROWSER];
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  // Without a display, xdg-open would start a text browser that nobody sees.
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : [];
}
