import type { JsonObject, Problem, Tool, ToolSource } from '@toolspan/tools-generics';
import { defineTool, matchesGlob, messageOf } from '@toolspan/tools-generics/internal';
import { within } from '../wire/timing.ts';
import { bridgeTool } from './bridge-tool.ts';
import { promptsTool, records, resourcesTool } from './catalog-tools.ts';
import type { Connection } from './connection.ts';
import type { Link, Result } from './link.ts';
import { type ListName, listAll, listPage } from './list-all.ts';

/** A resource has a `uri`; a template of resources has a `uriTemplate`. */
export interface McpResource {
  name: string;
  uri?: string;
  uriTemplate?: string;
  description?: string;
  mimeType?: string;
}

export interface McpPrompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

/** One MCP server as a source of tools. Its other methods reject with a `ToolError` if the server fails. */
export interface McpSource extends ToolSource<Tool> {
  readonly name: string;
  readonly problems: readonly Problem[];
  /** What the server says about how to use it. */
  readonly instructions: string | undefined;
  listResources(): Promise<McpResource[]>;
  readResource(uri: string): Promise<{ uri: string; mimeType?: string; text?: string; blob?: string }[]>;
  listPrompts(): Promise<McpPrompt[]>;
  getPrompt(name: string, args?: Record<string, string>): Promise<{ role: string; content: JsonObject }[]>;
  /** Waits for a list change that the server has announced. */
  refresh(): Promise<void>;
  subscribe(listener: () => void): () => void;
  close(): Promise<void>;
}

export interface ToolFilter {
  deny: readonly string[];
  only?: readonly string[] | undefined;
}

/** A slow list of resources or prompts must not hold up the tools. */
const CATALOG_WAIT_MS = 2000;
/** A server that announces a change whenever it is asked must not be asked for ever. */
const MAX_LISTINGS_IN_A_ROW = 3;

export class ServerSource implements McpSource {
  readonly kind = 'mcp' as const;
  tools: readonly Tool[] = [];
  problems: readonly Problem[] = [];
  instructions: string | undefined;
  readonly #connection: Connection;
  readonly #filter: ToolFilter;
  readonly #listeners = new Set<() => void>();
  /** The tools by what they were made from, so that an unchanged one keeps its identity. */
  #made = new Map<string, Tool>();
  #stale = false;
  #listing: Promise<void> | undefined;

  constructor(connection: Connection, filter: ToolFilter) {
    this.#connection = connection;
    this.#filter = filter;
    connection.onListChanged = () => void this.update();
  }

  get name(): string {
    return this.#connection.name;
  }

  get label(): string {
    return this.name;
  }

  /** Lists the tools anew. A failure becomes a problem, and the last good list stays. */
  update(): Promise<void> {
    this.#stale = true;
    this.#listing ??= this.#listUntilFresh();
    return this.#listing;
  }

  async refresh(): Promise<void> {
    await this.#listing;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async listResources(): Promise<McpResource[]> {
    const lists = [this.#offered('resources'), this.#offered('resourceTemplates').catch(() => [])];
    return (await Promise.all(lists)).flat() as unknown as McpResource[];
  }

  async readResource(uri: string): ReturnType<McpSource['readResource']> {
    return records((await this.#connection.request('resources/read', { uri })).contents) as never;
  }

  async listPrompts(): Promise<McpPrompt[]> {
    return (await this.#offered('prompts')) as unknown as McpPrompt[];
  }

  async getPrompt(name: string, args: Record<string, string> = {}): ReturnType<McpSource['getPrompt']> {
    return records(
      (await this.#connection.request('prompts/get', { name, arguments: args })).messages,
    ) as never;
  }

  close(): Promise<void> {
    this.#connection.onListChanged = undefined;
    return this.#connection.close();
  }

  async #offered(list: ListName): Promise<Result[]> {
    const { capabilities } = await this.#connection.link();
    return capabilities[list === 'resourceTemplates' ? 'resources' : list]
      ? listAll(this.#connection, list)
      : [];
  }

  async #listUntilFresh(): Promise<void> {
    const before = this.tools;
    for (let round = 0; this.#stale && round < MAX_LISTINGS_IN_A_ROW; round++) {
      this.#stale = false;
      try {
        await this.#list(await this.#connection.link());
      } catch (error) {
        const why = messageOf(error);
        const named = why.startsWith('The MCP server');
        const message = named ? why : `The MCP server "${this.name}" did not list its tools. ${why}`;
        if (this.#connection.onListChanged) this.problems = [{ source: this.name, message }];
      }
    }
    this.#listing = undefined;
    if (this.tools !== before) for (const listener of this.#listeners) listener();
  }

  async #list({ capabilities, instructions }: Link): Promise<void> {
    const connection = this.#connection;
    const [listed, hasResources, hasPrompts] = await Promise.all([
      // Some servers have tools without saying so.
      listAll(connection, 'tools').catch((error) => (capabilities.tools ? Promise.reject(error) : [])),
      capabilities.resources && this.#hasAny('resources', 'resourceTemplates'),
      capabilities.prompts && this.#hasAny('prompts'),
    ]);
    const named = listed.filter(({ name }) => typeof name === 'string' && name);
    const makers = new Map(
      named.map((entry) => [JSON.stringify(entry), () => bridgeTool(entry, connection)]),
    );
    if (hasResources) makers.set('resources', () => resourcesTool(connection));
    if (hasPrompts) makers.set('prompts', () => promptsTool(connection));
    this.#made = new Map(Array.from(makers, ([key, make]) => [key, this.#made.get(key) ?? make()]));

    const tools = [...this.#made.values()].filter((tool) => this.#shows(defineTool(tool).name));
    const same =
      tools.length === this.tools.length && tools.every((tool, index) => tool === this.tools[index]);
    if (!same) this.tools = tools;
    this.instructions = instructions;
    const nameless = {
      source: this.name,
      message: `The MCP server "${this.name}" lists a tool that has no name.`,
    };
    this.problems = named.length < listed.length ? [nameless] : [];
  }

  /** Many servers claim resources and prompts, and have none. */
  async #hasAny(...lists: ListName[]): Promise<boolean> {
    const pages = Promise.all(lists.map((list) => listPage(this.#connection, list).catch(() => undefined)));
    return (await within(CATALOG_WAIT_MS, pages))?.some((page) => page?.items.length) ?? true;
  }

  #shows(name: string): boolean {
    const qualified = `${this.name.replace(/[^\w-]+/g, '_')}__${name}`;
    const matches = (glob: string): boolean => matchesGlob(glob, name) || matchesGlob(glob, qualified);
    return !this.#filter.deny.some(matches) && (this.#filter.only?.some(matches) ?? true);
  }
}
