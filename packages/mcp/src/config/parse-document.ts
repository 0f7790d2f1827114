import { isRecord } from '@toolspan/tools-generics/internal';

/** Parses JSON with comments and trailing commas, or TOML. A syntax error starts with `LINE:COLUMN`. */
export async function parseDocument(text: string, file: string): Promise<unknown> {
  const isToml = /\.toml$/i.test(file) || /^[ \t]*\[mcp_servers\b/m.test(text);
  if (isToml) return parseToml(text);
  try {
    return JSON.parse(text);
  } catch {
    return parseJsonWithComments(text).catch((error) => {
      throw error instanceof RangeError ? new SyntaxError('It is nested too deep.') : error;
    });
  }
}

async function parseToml(text: string): Promise<unknown> {
  const { parse } = await import('smol-toml');
  try {
    return parse(text);
  } catch (error) {
    if (!isRecord(error) || error.line === undefined) throw error;
    // The rest of the message quotes the file, which may hold keys.
    throw new SyntaxError(`${error.line}:${error.column}: ${String(error.message).split('\n')[0]}.`);
  }
}

async function parseJsonWithComments(text: string): Promise<unknown> {
  const { getNodeValue, parseTree, printParseErrorCode } = await import('jsonc-parser');
  const errors: Parameters<typeof parseTree>[1] = [];
  // Its `parse` would make a `__proto__` key the prototype, whose fields an entry's fingerprint does not cover.
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return tree ? getNodeValue(tree) : {};
  const lines = text.slice(0, first.offset).split('\n');
  const reason = printParseErrorCode(first.error)
    .replace(/(?<=.)[A-Z]/g, ' $&')
    .toLowerCase();
  throw new SyntaxError(`${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: Invalid JSON: ${reason}.`);
}
