import type { AgentHandle } from '../conversation/agent-handle.ts';
import type { ToolLike } from '../tool/to-tool.ts';

/** Something that went wrong in one source. The other sources go on. */
export interface Problem {
  source: string;
  message: string;
}

/** Where tools come from: a file, a folder, a server, the built-ins. */
export interface ToolSource<T extends ToolLike = ToolLike> {
  /** Shown as each tool's `source`: a path, a server's name. */
  readonly label: string;
  /** The `SOURCE` in `SOURCE__NAME`. By default, the label's last path segment without its extension. */
  readonly name?: string | undefined;
  /** Who keeps a contested name: `user` (the default), then `builtin`, then `mcp`; then the order of adding. */
  readonly kind?: 'user' | 'builtin' | 'mcp' | undefined;
  /** The tools as they are now. A change replaces the list: the registry notices by its identity. */
  readonly tools: readonly T[];
  readonly problems?: readonly Problem[] | undefined;
  /** Brings `tools` up to date, for instance with the files on disk. Called before each step, so keep it cheap. */
  refresh?(): void | Promise<void>;
  /** Reports changes that come unasked. Returns a function that ends the subscription. */
  subscribe?(listener: () => void): () => void;
  /** Called as each run starts, to edit its system prompt or history. */
  prepare?(agent: AgentHandle): void | Promise<void>;
  /** Stops whatever the source started. */
  close?(): void | Promise<void>;
}
