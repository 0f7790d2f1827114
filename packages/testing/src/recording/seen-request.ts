import { createHash } from 'node:crypto';
import type { ModelRequest } from '@toolspan/provider';
import { type Json, type Message, type ToolDefinition, textOf } from '@toolspan/tools-generics';

/** A request less what no two runs share: the ids of calls, and providers' signatures. */
export interface SeenRequest {
  system: string;
  tools: SeenTool[];
  messages: SeenMessage[];
  options: Pick<ModelRequest, 'reasoning' | 'maxOutputTokens' | 'outputSchema'>;
}

export type SeenTool = Pick<ToolDefinition, 'name' | 'description' | 'inputSchema'>;

export interface SeenMessage {
  role: Message['role'];
  /** The tool whose result this is. */
  tool?: string;
  text: string;
  calls?: { name: string; input: Json }[];
  /** A digest of each image. */
  images?: string[];
}

export function seenRequest(request: ModelRequest): SeenRequest {
  const { system = '', tools = [], messages, reasoning, maxOutputTokens, outputSchema } = request;
  return {
    system,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    messages: messages.map(seenMessage),
    options: { reasoning, maxOutputTokens, outputSchema },
  };
}

function seenMessage(message: Message): SeenMessage {
  const calls = message.content.flatMap((part) =>
    part.type === 'call' ? [{ name: part.name, input: part.input }] : [],
  );
  const images = message.content.flatMap((part) =>
    part.type === 'image' ? [createHash('sha256').update(part.data).digest('hex').slice(0, 16)] : [],
  );
  return {
    role: message.role,
    ...(message.role === 'tool' && { tool: message.name }),
    text: textOf(message, '\n'),
    ...(calls.length > 0 && { calls }),
    ...(images.length > 0 && { images }),
  };
}
