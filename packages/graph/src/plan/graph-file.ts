import { dirname, resolve } from 'node:path';
import { type JsonPath, messageOf } from '@toolspan/tools-generics/internal';
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { displayPath, isFile } from 'toolspan-system/paths';
import { readTextFile } from 'toolspan-system/text-file';
import type { Document } from './findings.ts';

/** About ten thousand nodes. A tree takes a hundred times the memory of its text. */
const MAX_TOKENS = 200_000;
const MAX_DEPTH = 128;

/** The file that a path names, from the first of the folders that has it. */
export function findFile(path: string, folders: readonly string[]): string | undefined {
  // A graph that was written on Windows runs elsewhere too.
  const spellings = [path, path.replaceAll('\\', '/')];
  return folders.flatMap((folder) => spellings.map((spelling) => resolve(folder, spelling))).find(isFile);
}

/** Reads JSON, with or without comments and trailing commas. Throws an error that names the place. */
export function readDocument(file: string, cwd: string, maxBytes: number): Document {
  const label = displayPath(cwd, file);
  let line = '';
  try {
    const text = readTextFile(file, { maxBytes });
    checkExtent(text);
    const lineAt = lineFinder(text);
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error || !tree) {
      line = `:${lineAt(error?.offset ?? 0)}`;
      const cause = error ? printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'it is empty';
      throw new Error(`this is not JSON (${cause.toLowerCase()})`);
    }
    const lineOf = (path: JsonPath): number => {
      const node = findNodeAtLocation(tree, [...path]);
      return node ? lineAt(node.offset) : lineOf(path.slice(0, -1));
    };
    return { label, folder: dirname(file), value: JSON.parse(JSON.stringify(getNodeValue(tree))), lineOf };
  } catch (error) {
    throw new Error(`${label}${line}: ${messageOf(error)}.`);
  }
}

function checkExtent(text: string): void {
  const scanner = createScanner(text, true);
  for (let [tokens, depth] = [0, 0]; scanner.getPosition() < text.length; tokens++) {
    scanner.scan();
    const start = text.charAt(scanner.getTokenOffset());
    depth += Number(start === '[' || start === '{') - Number(start === ']' || start === '}');
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    if (tokens > MAX_TOKENS)
      throw new Error(`it has more than ${MAX_TOKENS} JSON tokens. Move data into a file of "files"`);
  }
}

function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\n/g), (match) => match.index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
