import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type ToolboxOptions, toolbox } from '@toolspan/toolbox';
import {
  type ApprovalPolicy,
  type CallOptions,
  type CallReview,
  callTool,
  createApprover,
  ToolRegistry,
} from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';

type Files = Record<string, string | Buffer>;

/** The built package, for tests that load it in a process of its own. */
export const ENTRY: string = new URL('../dist/index.js', import.meta.url).href;

export function folderWith(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'toolbox-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A toolbox in a fresh folder. Its calls go through the pipeline, approved unless a test says otherwise. */
export function project(files: Files = {}, options: ToolboxOptions = {}) {
  const cwd = options.cwd ?? folderWith(files);
  const source = toolbox({ ...options, cwd });
  const registry = new ToolRegistry([source]);
  onTestFinished(() => source.close());
  const call = (name: string, input: object = {}, scope: CallOptions = {}) =>
    callTool({ name, input }, { registry, approve: createApprover({ yes: true }), ...scope });

  return {
    cwd,
    source,
    registry,
    call,
    path: (name: string) => join(cwd, name),
    bytes: (name: string) => readFileSync(join(cwd, name)),
    text: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    /** The output of a call that must succeed. */
    async output(name: string, input: object = {}, scope?: CallOptions) {
      const { output, error } = await call(name, input, scope);
      if (error) throw new Error(`${name} failed: ${error.message}`);
      return output as string;
    },
    /** The message of a call that must fail. */
    async failure(name: string, input: object = {}, scope?: CallOptions) {
      const { output, error } = await call(name, input, scope);
      if (!error) throw new Error(`${name} succeeded: ${JSON.stringify(output)}`);
      return error.message;
    },
    /** What the tool says of a call, and what the rules make of that with nobody to ask. The call is not run. */
    async judge(name: string, input: object, policy: ApprovalPolicy = {}) {
      let judged: { review: CallReview; allowed: boolean } | undefined;
      const { error } = await call(name, input, {
        approve: async (request) => {
          judged = { review: request.review, allowed: (await createApprover(policy)(request)).allowed };
          return { allowed: false, reason: 'Only a review.' };
        },
      });
      if (!judged) throw new Error(`${name} failed before approval: ${error?.message}`);
      return judged;
    },
  };
}

/** A user who gives the answers in turn and then says no, and the questions that they were asked. */
export function user(answers: ('once' | 'no')[], policy: ApprovalPolicy = {}) {
  const asked: CallReview[] = [];
  const approve = createApprover({
    ...policy,
    prompt: async ({ review }) => ({ answer: answers[asked.push(review) - 1] ?? 'no' }),
  });
  return { asked, approve };
}
