import type { StandardSchemaV1 } from '@standard-schema/spec';
import { formatPath, type Json } from '../json/json.ts';
import { explainFailures } from './explain-failures.ts';
import { type Repair, repair } from './repair.ts';
import type { Issue, JsonSchema } from './schema.ts';
import { validatorFor } from './validate-json.ts';

export type Checked =
  | {
      ok: true;
      /** The JSON that passed, after repairs. */
      json: Json;
      /** What a Standard Schema made of it, with defaults and transforms; else the same JSON. */
      value: unknown;
      repairs: Repair[];
    }
  | { ok: false; message: string };

export interface CheckOptions {
  /** Judges the value in place of the JSON Schema, which then only guides repair. */
  standard?: StandardSchemaV1 | undefined;
  /** Whether to look for a reading that passes. On by default. */
  repair?: boolean | undefined;
}

type Judgement = { value: unknown; issues?: undefined } | { issues: Issue[] };

const MAX_ISSUES_SHOWN = 12;

/** Validates JSON against a schema, and repairs it if that is all it takes. A message names each failing field. */
export async function checkValue(
  json: Json,
  schema: JsonSchema,
  options: CheckOptions = {},
): Promise<Checked> {
  const { standard } = options;
  const first = standard ? await judgeByStandard(json, standard) : judge(json, schema);
  if (!first.issues) return { ok: true, json, value: first.value, repairs: [] };

  const repaired = options.repair === false ? undefined : repair(json, validatorFor(schema));
  if (!repaired) return failed(first.issues);
  const second: Judgement = standard ? await judgeByStandard(repaired.value, standard) : repaired;
  if (second.issues) return failed(second.issues);
  return { ok: true, json: repaired.value, value: second.value, repairs: repaired.repairs };
}

function judge(value: Json, schema: JsonSchema): Judgement {
  const validator = validatorFor(schema);
  const failures = validator.failures(value);
  return failures.length ? { issues: explainFailures(failures, value, validator) } : { value };
}

async function judgeByStandard(json: Json, schema: StandardSchemaV1): Promise<Judgement> {
  const result = await schema['~standard'].validate(json);
  if (!result.issues) return { value: result.value };
  const issues = result.issues.map(({ path = [], message }) => ({
    path: path
      .map((step) => (typeof step === 'object' ? step.key : step))
      .map((key) => (typeof key === 'number' ? key : String(key))),
    message,
  }));
  return { issues };
}

function failed(issues: Issue[]): Checked {
  const shown = issues.slice(0, MAX_ISSUES_SHOWN);
  const lines = shown.map(({ path, message }) => `${formatPath(path, 'input')}: ${message}`);
  if (issues.length > shown.length) lines.push(`and ${issues.length - shown.length} more`);
  return { ok: false, message: lines.join('; ') };
}
