// What the host sends: one JSON object a line. Its other half is python/toolspan_host/server.py.
import type { ErrorCode, Json, JsonSchema, Progress, ToolAnnotations } from '@toolspan/tools-generics';

export interface Place {
  file: string;
  line?: number | undefined;
}

export interface HostTool {
  name: string;
  /** How a call names it, within one process. */
  number: number;
  purpose: string;
  output?: string;
  inputSchema: JsonSchema;
  outputSchema: JsonSchema | null;
  annotations: ToolAnnotations;
  location: Place;
  async: boolean;
}

/** The result of loading one file. */
export interface LoadedFile {
  tools: HostTool[];
  problems: (Place & { message: string })[];
  /** What is worth mending, but keeps no tool from loading. */
  warnings?: (Place & { message: string })[];
  /** Paths whose arrival would mend a problem, such as a module that is not installed. */
  awaited: string[];
  /** It holds something that only the thread that made it may use. */
  needsMainThread: boolean;
}

/** What Python asks of the agent handle. `of` is 0 for the call's run, else the number of a duplicate. */
export type Question = { of: number; dropped: number[] } & (
  | { what: 'read_system' | 'read_history' | 'flush_history' | 'duplicate' }
  | { what: 'write_system'; text: string }
  | { what: 'write_history'; items: Json[]; origins: (number | null)[] }
  | { what: 'run'; prompt: string }
);

export type Result =
  | { op?: undefined; id: number; value: Json; error?: undefined }
  | { op?: undefined; id: number; error: string; code: ErrorCode; traceback: string | null };

export type HostMessage =
  | Result
  | { op: 'log'; id: number; text: string }
  | { op: 'progress'; id: number; update: Progress }
  | { op: 'ask'; id: number; ask: number; question: Question }
  /** It read one of the user's files. `data` is base64. */
  | { op: 'read'; file: string; data: string };
