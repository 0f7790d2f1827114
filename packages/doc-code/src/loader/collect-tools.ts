import type { Tool, ToolLike } from '@toolspan/tools-generics';
import { defineTool, isRecord, isToolLike, messageOf, SPEC, toTool } from '@toolspan/tools-generics/internal';
import type { Diagnostic } from '../diagnostic.ts';
import { type Instance, refused } from './run-module.ts';

/** The tools that a module offers: its exported tools and tool classes, and its marked functions. */
export function collectTools({ compiled, module, marked }: Instance): {
  tools: Tool[];
  diagnostics: Diagnostic[];
} {
  const exported = new Set(exportedValues(module.exports).filter(isToolLike));
  const diagnostics: Diagnostic[] = [];
  const made = new Map<ToolLike, Tool>();
  for (const value of new Set([...exported, ...(marked as ToolLike[])])) {
    const hasInstance = [...exported].some(
      (other) => typeof other === 'object' && other.constructor === value,
    );
    if (hasInstance || refused.has(value) || refused.has(value.constructor)) continue;
    try {
      const tool = toTool(value);
      if (!refused.has(tool.use)) made.set(value, tool);
    } catch (error) {
      // A base class has no `use` yet, and is no tool.
      if (messageOf(error).startsWith('Not a tool')) continue;
      const message = `the class ${Object(value).name} cannot be built with no arguments: ${messageOf(error)}. Export an instance of it instead.`;
      diagnostics.push({
        severity: 'error',
        file: compiled.file,
        line: Object(value)[SPEC]?.location?.line ?? 1,
        message,
      });
    }
  }

  /** A function that another tool wraps is that tool, unless it is exported under a name of its own. */
  const isWrapped = (value: ToolLike, tool: Tool): boolean =>
    [...made.values()].some(
      (other) =>
        other !== tool && other.use === value && (!exported.has(value) || nameOf(other) === nameOf(tool)),
    );
  const tools = [...made].filter(([value, tool]) => !isWrapped(value, tool)).map(([, tool]) => tool);
  return { tools, diagnostics };
}

/** Each export, and what stands in an exported list or in a default export's object. */
function exportedValues(exports: unknown): unknown[] {
  const { default: main } = Object(exports);
  const inside = (holder: unknown) => (isRecord(holder) && !isToolLike(holder) ? Object.values(holder) : []);
  return [exports, ...inside(exports), ...inside(main)].flat();
}

export function nameOf(tool: Tool): string | undefined {
  try {
    return defineTool(tool).name;
  } catch {
    // The registry reports it.
    return undefined;
  }
}
