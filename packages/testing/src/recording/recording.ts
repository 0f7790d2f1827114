import { readFileSync, statSync } from 'node:fs';
import type { Model, ModelErrorCode, ModelReply } from '@toolspan/provider';
import { decodeText, isRecord, messageOf } from '@toolspan/tools-generics/internal';
import type { SeenMessage, SeenRequest, SeenTool } from './seen-request.ts';

export const FORMAT = 'toolspan-recording';
export const VERSION = 1;
const MAX_BYTES = 256 * 1024 * 1024;

/** How a run was started, so that a replay can start it again. */
export interface RecordedRun {
  prompt?: string | undefined;
  system?: string | undefined;
  /** The flags of the `toolspan` command that shaped its requests. */
  flags?: string[] | undefined;
}

/** One request and what came of it. Requests repeat one another, so they hold places in the recording's lists. */
export interface Exchange {
  request: { system: number; tools: number[]; messages: number[]; options: SeenRequest['options'] };
  reply?: ModelReply;
  error?: { code?: ModelErrorCode | undefined; message: string };
}

/** The stored form. */
export interface Recording {
  format: string;
  version: number;
  model: Pick<Model, 'id' | 'contextWindow' | 'maxTools'>;
  run: RecordedRun;
  systems: string[];
  tools: SeenTool[];
  messages: SeenMessage[];
  exchanges: Exchange[];
}

export function requestOf(recording: Recording, { request }: Exchange): SeenRequest {
  return {
    system: recording.systems[request.system] as string,
    tools: request.tools.map((place) => recording.tools[place] as SeenTool),
    messages: request.messages.map((place) => recording.messages[place] as SeenMessage),
    options: request.options,
  };
}

/** Throws, naming the file, if it is not a recording that this version can replay. */
export function readRecording(file: string): Recording {
  const refuse = (why: string): Error => new Error(`${file}: ${why}.`);
  let stored: unknown;
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MiB`);
    stored = JSON.parse(decodeText(readFileSync(file)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT')
      throw refuse('there is no such file. Record a run first');
    throw refuse(`this is not a recording (${messageOf(error)}). Record the run again`);
  }
  if (!isRecord(stored) || stored.format !== FORMAT)
    throw refuse('this is not a recording. Make one with --record FILE');
  if (stored.version !== VERSION)
    throw refuse(
      `this recording has version ${JSON.stringify(stored.version)}, and this toolspan reads version ${VERSION}. Upgrade toolspan`,
    );
  const recording = stored as unknown as Recording;
  if (!isWhole(recording)) throw refuse('this recording is damaged. Record the run again');
  return recording;
}

function isWhole(recording: Recording): boolean {
  const isText = (value: unknown): boolean => typeof value === 'string';
  const isExchange = (exchange: Exchange): boolean => {
    const { system, tools, messages, options } = requestOf(recording, exchange);
    const { reply, error } = exchange;
    return (
      isText(system) &&
      isRecord(options) &&
      tools.every(({ name }) => isText(name)) &&
      messages.every(({ text }) => isText(text)) &&
      (reply ? reply.message.content.every(isRecord) && isRecord(reply.usage) : isText(error?.message))
    );
  };
  try {
    const { prompt = '', system = '', flags = [] } = recording.run;
    return (
      [recording.model.id, prompt, system, ...flags].every(isText) && recording.exchanges.every(isExchange)
    );
  } catch {
    return false;
  }
}
