import { basename, dirname } from 'node:path';
import { DocCodeToolPrompt, type PromptSections, type ToolSpec } from '@toolspan/tools-generics';
import { toolNameOf } from '@toolspan/tools-generics/internal';
import type TS from 'typescript';
import type { Diagnostic } from '../diagnostic.ts';
import { type Findings, SchemaWriter } from '../schema/schema-writer.ts';
import { type Comment, commentOn, MARKER, type Tag, tagOf } from './comment.ts';
import { type Candidate, findTools, type Holder, merge, useOf } from './find-tools.ts';
import { applyParameterDocs, documentedNames } from './parameter-docs.ts';
import { readInput } from './read-input.ts';
import { readOutput } from './read-output.ts';
import { firstLine, isIdentifierPath, readAnnotations, readExamples, readSections } from './read-prompt.ts';
import { hasModifier, lineOf, targetOf, ts } from './typescript.ts';

/** A value in the tool's own file that the spec points at, such as a prompt. */
export interface Reference {
  path: string;
  /** It names a class, of which an instance is wanted. */
  isClass: boolean;
}

export interface ExtractedTool {
  holder: Holder;
  identifier: string | undefined;
  kind: 'function' | 'class' | 'instance';
  name: string;
  line: number;
  /** Absent if the tool has an error. */
  spec?: (ToolSpec & { prompt?: PromptSections }) | undefined;
  prompt?: Reference | 'inherited' | undefined;
  review?: Reference | undefined;
}

export interface Extraction {
  tools: ExtractedTool[];
  diagnostics: Diagnostic[];
}

/** Reads every tool of one file. This is the one extractor behind the plugin, the loader and the generator. */
export function extractTools(checker: TS.TypeChecker, file: TS.SourceFile): Extraction {
  const { candidates, strays } = findTools(checker, file);
  const diagnostics = strays.map(
    (stray): Diagnostic => ({
      severity: 'warning',
      file: file.fileName,
      line: lineOf(file, tagOf(stray, MARKER)?.position),
      message: `@${MARKER} marks nothing here. Put the comment above a function, a const that holds one, or a class that extends Tool.`,
    }),
  );
  const tools = candidates.map((candidate) => extractTool(checker, candidate, diagnostics));
  // A class repeats what is wrong with the function that it wraps.
  const distinct = diagnostics.filter(
    (each, at) => !each.tool || diagnostics.findIndex(({ message }) => message === each.message) === at,
  );
  return { tools, diagnostics: distinct };
}

function extractTool(
  checker: TS.TypeChecker,
  candidate: Candidate,
  diagnostics: Diagnostic[],
): ExtractedTool {
  const { holder, identifier, isMarked } = candidate;
  const file = holder.getSourceFile();
  const use = useOf(checker, holder);
  const type = checker.getTypeAtLocation(holder);
  const isClass = ts.isClassLike(holder) || type.getConstructSignatures().length > 0;
  const kind = !use ? 'function' : isClass ? 'class' : 'instance';
  const signature = signatureOf(checker, holder, use);
  const own = use
    ? merge([commentOn(use.declarations?.find((node) => node.parent === holder)), candidate.comment])
    : candidate.comment;
  const ofFunction = commentOfFunction(signature, holder, use);
  const ofBases = basesOf(checker, holder).map(commentOn);
  const nameTag = tagOf(own, 'name') ?? (isMarked ? undefined : tagOf(ofFunction, 'name'));
  const name = (nameTag && firstLine(nameTag)) || toolNameOf(identifier ?? nameOfFile(file.fileName));
  const line = lineOf((holder as { name?: TS.Node }).name ?? holder);
  const tool: ExtractedTool = { holder, identifier, kind, name, line };

  const found: Diagnostic[] = [];
  function report(severity: Diagnostic['severity'], at: TS.Node | Tag | undefined, text: string): void {
    const isHere = at && ('position' in at ? own.tags.includes(at) : at.getSourceFile() === file);
    const where = isHere ? ('position' in at ? lineOf(file, at.position) : lineOf(at)) : line;
    const message = `${name}: ${text}`;
    if (found.some((each) => each.message === message)) return;
    found.push({ severity, file: file.fileName, line: where, message, tool: name });
  }
  function referenceIn(tagName: string): Reference | undefined {
    const tag = tagOf(own, tagName);
    if (!tag || (tagName === 'prompt' && !isIdentifierPath(firstLine(tag)))) return undefined;
    const reference = resolveReference(checker, holder, firstLine(tag));
    if (!reference)
      report(
        'error',
        tag,
        `@${tagName} names "${firstLine(tag)}", which is not a value in scope. Declare it in this file, or import it (not as a type).`,
      );
    return reference;
  }

  tool.prompt = referenceIn('prompt');
  tool.review = referenceIn('review');
  const { unplaced, ...schemas } = signature
    ? readSchemas(checker, signature, [ofFunction, own], report)
    : { unplaced: undefined };
  if (!signature && isMarked && !hasModifier(holder, ts.SyntaxKind.AbstractKeyword) && kind !== 'instance') {
    report(
      'error',
      holder,
      'the type of its `use` function cannot be resolved. Check the import of that function.',
    );
  }
  if (
    !tool.prompt &&
    !readSections(own) &&
    ofBases.some((base) => tagOf(base, 'prompt') || readSections(base))
  ) {
    tool.prompt = 'inherited';
  }
  // A function with a `@prompt` of its own carries that prompt to the class at run time.
  const borrowed = tagOf(ofFunction, 'prompt') ? undefined : readSections(ofFunction);
  const sections = tool.prompt ? undefined : (readSections(own) ?? borrowed);
  const hasDecorator = ts.isClassLike(holder) && ts.getDecorators(holder) !== undefined;
  const hasPlacedParameters = sections?.parameters && unplaced !== undefined && !hasDecorator;

  diagnostics.push(...found);
  if (found.some(({ severity }) => severity === 'error')) return tool;
  tool.spec = {
    // Left to run time where a decorator or an attached prompt may give the name.
    name:
      isMarked || nameTag || tool.prompt || (!hasDecorator && tagOf(ofFunction, MARKER)) ? name : undefined,
    description: hasPlacedParameters ? describe({ ...sections, parameters: unplaced }) : undefined,
    prompt: sections,
    ...schemas,
    annotations: readAnnotations(merge([ofFunction, ...ofBases, own])),
    examples: readExamples(own) ?? readExamples(ofFunction),
  };
  return tool;
}

type Report = (severity: Diagnostic['severity'], at: TS.Node | Tag | undefined, message: string) => void;

function readSchemas(
  checker: TS.TypeChecker,
  signature: TS.Signature,
  comments: Comment[],
  report: Report,
): Pick<ToolSpec, 'inputSchema' | 'outputSchema' | 'parameters' | 'dates'> & { unplaced: string } {
  const warn = (at: TS.Node | Tag, message: string) => report('warning', at, message);
  const findings: Findings = {
    warn,
    unfit({ path, declaration }, reason) {
      const shown = path.length > 80 ? `${path.slice(0, 80)}…` : path;
      report('error', declaration, `parameter "${shown}" ${reason}`);
    },
  };
  const writer = new SchemaWriter(checker, 'input', findings);
  const names = comments.map(documentedNames).findLast((list) => list.length) ?? [];
  const input = readInput(checker, signature, names, writer, findings);
  const unplaced =
    comments.map((comment) => applyParameterDocs(comment, input, warn)).findLast(Boolean) ?? '';
  const { schema, dates } = writer.finish(input.schema);
  const outputSchema = readOutput(checker, signature, {
    warn,
    unfit: ({ path, declaration }, reason) => report('warning', declaration, `"${path}" ${reason}`),
  });
  return {
    inputSchema: schema,
    outputSchema,
    parameters: input.parameters,
    dates: dates.length ? dates : undefined,
    unplaced,
  };
}

/** The signature that calls go to. Of overloads that is the implementation's, which takes them all. */
function signatureOf(
  checker: TS.TypeChecker,
  holder: Holder,
  use: TS.Symbol | undefined,
): TS.Signature | undefined {
  const initializer = ts.isVariableDeclaration(holder) ? holder.initializer : holder;
  const hasOwnSchema =
    use &&
    initializer &&
    ts.isCallExpression(initializer) &&
    /\bwrapMCPTool$/.test(initializer.expression.getText());
  if (hasOwnSchema) return undefined;
  const type = use ? checker.getTypeOfSymbol(use) : checker.getTypeAtLocation(holder);
  const signatures = type.getCallSignatures();
  const body =
    signatures.length > 1 &&
    type.symbol?.declarations?.filter(ts.isFunctionDeclaration).find((node) => node.body);
  return body ? checker.getSignatureFromDeclaration(body) : signatures.at(-1);
}

/** The comment on the function that a class or a const takes from elsewhere. */
function commentOfFunction(
  signature: TS.Signature | undefined,
  holder: Holder,
  use: TS.Symbol | undefined,
): Comment {
  const node = signature?.declaration;
  const declaration = node && ts.isVariableDeclaration(node.parent) ? node.parent : node;
  const isOwn =
    declaration === holder || declaration?.parent === holder || (!use && ts.isFunctionDeclaration(holder));
  return commentOn(isOwn || (declaration && ts.isFunctionTypeNode(declaration)) ? undefined : declaration);
}

/** The user's own classes that a class extends, the most basic first. */
function basesOf(checker: TS.TypeChecker, node: TS.Node, seen: TS.Node[] = []): TS.Node[] {
  const clause = ts.isClassLike(node)
    ? node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
    : undefined;
  const base = clause?.types[0] && checker.getTypeAtLocation(clause.types[0]).symbol?.valueDeclaration;
  if (!base || seen.includes(base) || base.getSourceFile().isDeclarationFile) return seen;
  return basesOf(checker, base, tagOf(commentOn(base), MARKER) ? [base, ...seen] : seen);
}

function resolveReference(checker: TS.TypeChecker, holder: Holder, path: string): Reference | undefined {
  if (!isIdentifierPath(path)) return undefined;
  const [first = ''] = path.split('.');
  const symbol = checker.resolveName(first, holder.parent, ts.SymbolFlags.Value, false);
  if (!symbol || symbol.declarations?.some(ts.isTypeOnlyImportDeclaration)) return undefined;
  const isClass = path === first && Boolean(targetOf(checker, symbol)?.declarations?.some(ts.isClassLike));
  return { path, isClass };
}

/** The description that the core would make of these sections: the formatted prompt, less the first label. */
function describe({ purpose, ...sections }: PromptSections): string {
  return [purpose, new DocCodeToolPrompt(sections).format()].filter(Boolean).join('\n');
}

function nameOfFile(path: string): string {
  const [stem = ''] = basename(path).split('.');
  return (stem === 'index' ? basename(dirname(path)) : stem).replace(/[^\p{L}\p{N}]+/gu, '_');
}
