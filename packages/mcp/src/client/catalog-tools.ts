import { type Tool, wrapMCPTool } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import { outputOf } from './bridge-tool.ts';
import type { Connection } from './connection.ts';
import type { Result } from './link.ts';
import { listAll, listPage } from './list-all.ts';

/** One tool through which a model lists and reads a server's resources. It bears the server's name. */
export function resourcesTool(connection: Connection): Tool {
  return wrapMCPTool({
    name: `${prefixOf(connection)}_resources`,
    description: `Read a resource of the MCP server "${connection.name}". Without a uri, list its resources and URI templates.`,
    inputSchema: {
      type: 'object',
      properties: {
        uri: { type: 'string', description: 'The resource to read' },
        cursor: { type: 'string', description: 'The nextCursor of an earlier list, for its next page' },
      },
    },
    annotations: { mutates: false },
    async handler({ uri, cursor }: { uri?: string; cursor?: string }, context) {
      if (uri) {
        const contents = records((await connection.request('resources/read', { uri }, { context })).contents);
        const [only] = contents;
        if (contents.length === 1 && typeof only?.text === 'string') return only.text;
        return contents.map((resource) => ({ type: 'resource', resource }));
      }
      const [{ items, nextCursor }, templates] = await Promise.all([
        listPage(connection, 'resources', cursor, { context }),
        cursor ? [] : listAll(connection, 'resourceTemplates', { context }).catch(() => []),
      ]);
      return { resources: items.map(brief), templates: templates.map(brief), nextCursor };
    },
  });
}

/** One tool through which a model lists and fills in a server's prompts. */
export function promptsTool(connection: Connection): Tool {
  return wrapMCPTool({
    name: `${prefixOf(connection)}_prompts`,
    description: `Get a prompt of the MCP server "${connection.name}". Without a name, list its prompts and their arguments.`,
    inputSchema: {
      type: 'object',
      properties: {
        name: { type: 'string', description: 'The prompt to get' },
        arguments: { type: 'object', additionalProperties: { type: 'string' } },
      },
    },
    annotations: { mutates: false },
    async handler(input: { name?: string; arguments?: Record<string, string> }, context) {
      if (!input.name) return (await listAll(connection, 'prompts', { context })).map(brief);
      const { messages } = await connection.request('prompts/get', { arguments: {}, ...input }, { context });
      const labelled = records(messages).some(({ role }) => role !== 'user');
      const content = records(messages).flatMap(({ role, content }) =>
        labelled ? [{ type: 'text', text: `${role}:` }, content] : [content],
      );
      return outputOf({ content });
    },
  });
}

function prefixOf({ name }: Connection): string {
  return name.replace(/[^\w-]+/g, '_');
}

export function records(list: unknown): Result[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** Icons are often data URLs, which would cost a model thousands of tokens. */
function brief({ icons: _icons, _meta, ...rest }: Result): Result {
  return rest;
}
