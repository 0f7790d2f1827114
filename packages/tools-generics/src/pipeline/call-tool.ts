import type { ApprovalRequest, Verdict } from '../approval/approval.ts';
import { createApprover } from '../approval/create-approver.ts';
import { cloneJson, type Json } from '../json/json.ts';
import type { RegisteredTool } from '../registry/registered-tool.ts';
import type { Repair } from '../schema/repair.ts';
import { nearNames } from '../text/near-names.ts';
import { bindInput, withDates } from '../tool/bind-input.ts';
import type { ToolSpec } from '../tool/spec.ts';
import { specOf } from '../tool/tool.ts';
import { messageOf } from '../tool/tool-error.ts';
import type { CallScope, ToolRequest } from './call-scope.ts';
import { boundedInput, checkInput } from './check-input.ts';
import { untilAborted } from './on-abort.ts';
import { failure, type Outcome, type UsedTool } from './record.ts';
import { failureOf, runWithinLimits } from './run-within-limits.ts';

/** What the record will say besides the outcome. Each step fills in what it learns. */
interface Facts {
  input: Json;
  durationMs: number;
  repairs: Repair[];
}

const specs = new WeakMap<RegisteredTool, ToolSpec>();
const approveByDefault = createApprover();
const NOT_STARTED = failure('cancelled', 'The call was cancelled before it ran.');

/** Takes one call through the pipeline. Never throws: a failure is a record that the model can act on. */
export async function callTool(request: ToolRequest, scope: CallScope): Promise<UsedTool> {
  scope.onEvent?.({ type: 'call_start', request });
  const facts: Facts = { input: null, durationMs: 0, repairs: [] };
  const outcome = await attempt(request, scope, facts).catch((error) =>
    scope.signal?.aborted ? NOT_STARTED : failureOf(error),
  );
  const { input, durationMs, repairs } = facts;
  const record: UsedTool = { tool: request.name, input, ...outcome, durationMs, repairs };
  if (request.id !== undefined) record.id = request.id;
  scope.onEvent?.({ type: 'call_end', request, record });
  return record;
}

async function attempt(request: ToolRequest, scope: CallScope, facts: Facts): Promise<Outcome> {
  try {
    facts.input = boundedInput(request.input, scope);
  } catch (error) {
    return failure('invalid_input', messageOf(error));
  }

  const tool = scope.registry.getTool(request.name);
  if (!tool) return unknownTool(request.name, scope);
  const spec = specFor(tool);

  const checked = await checkInput(tool, spec, { input: facts.input, unreadable: request.unreadable }, scope);
  if (!checked.ok) return failure('invalid_input', checked.message);
  // The record keeps a copy, since the tool may change what it is given.
  facts.input = cloneJson(checked.json);
  facts.repairs = checked.repairs;

  const { signal } = scope;
  const value = withDates(checked.value, spec, tool.inputSchema);
  const review = (spec.review && (await untilAborted(spec.review(value as never), signal))) ?? {};
  const verdict = await approve({ tool, input: facts.input, review, midCall: false, signal }, scope);
  if (signal?.aborted) return NOT_STARTED;
  if (!verdict.allowed) return failure('denied', verdict.reason);

  const started = performance.now();
  const outcome = await runWithinLimits(
    (context) => tool.tool.execute(...bindInput(tool.tool.use, spec, tool.inputSchema, value, context)),
    {
      request,
      scope,
      confirm: (review, signal) =>
        approve({ tool, input: facts.input, review, midCall: true, signal }, scope),
    },
  );
  facts.durationMs = Math.round((performance.now() - started) * 100) / 100;
  return outcome;
}

function specFor(tool: RegisteredTool): ToolSpec {
  let spec = specs.get(tool);
  if (!spec) {
    spec = specOf(tool.tool);
    specs.set(tool, spec);
  }
  return spec;
}

function approve(request: ApprovalRequest, scope: CallScope): Verdict | Promise<Verdict> {
  return untilAborted((scope.approve ?? approveByDefault)(request), request.signal);
}

const MAX_NAMES_LISTED = 20;

function unknownTool(name: string, { registry }: CallScope): Outcome {
  const names = registry.list().map((tool) => tool.name);
  const near = nearNames(String(name), names);
  const listed =
    names.length > MAX_NAMES_LISTED ? 'Use one of the listed tools.' : `The tools are: ${names.join(', ')}.`;
  const advice = near.length
    ? `Did you mean ${near.join(' or ')}?`
    : names.length
      ? listed
      : 'There are no tools.';
  return failure('unknown_tool', `There is no tool named ${JSON.stringify(name)}. ${advice}`);
}
