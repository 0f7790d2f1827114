import type { ModelRequest, ReasoningEffort } from '@toolspan/provider';
import { type Feature, REASONING, type Uses } from '@toolspan/provider/internal/hosted';

const USUAL_LIMIT: Feature = { refusal: /max_tokens.{0,40}(>|maximum|less than|at most|range)/i };
const THINKING: Feature = { ...REASONING, refusal: /^(?!messages\.).*(thinking|effort)/is };
const ADAPTIVE_THINKING: Feature = { refusal: /adaptive|effort|display/i };
/** Older models refuse to start thinking in the middle of a turn whose own thinking is gone. */
const THINKING_IN_THIS_TURN: Feature = {
  refusal: /must start with a thinking block|Expected `thinking`/,
  perRequest: true,
};

const BUDGETS: Record<ReasoningEffort, number> = { low: 2048, medium: 8192, high: 24_000 };
const MIN_BUDGET = 1024;
/** What every model takes. */
const SMALLEST_LIMIT = 4096;
/** Before Claude 4.6, thinking is asked for with a budget. */
const TAKES_BUDGET = /claude-(3|(opus|sonnet|haiku)-4(-[0-5])?($|[-@]\d{8}|-latest))/;

export interface ReplySettings {
  max_tokens: number;
  thinking?: object;
  effort?: ReasoningEffort;
}

/** How long a reply may be, which the API must be told, and how the model is asked to think. */
export function replySettings(id: string, request: ModelRequest, uses: Uses): ReplySettings {
  const wanted = request.maxOutputTokens ?? usualLimit(id);
  const limit = wanted <= SMALLEST_LIMIT || uses(USUAL_LIMIT) ? wanted : SMALLEST_LIMIT;
  const effort = request.reasoning;
  const isAdaptive = effort && !TAKES_BUDGET.test(id) && uses(ADAPTIVE_THINKING);
  if (!effort || !uses(THINKING_IN_THIS_TURN) || !uses(THINKING)) return { max_tokens: limit };
  if (isAdaptive) return { max_tokens: limit, thinking: { type: 'adaptive', display: 'summarized' }, effort };
  // Thinking counts towards the limit, so a quarter is kept for the answer.
  const budget = Math.min(BUDGETS[effort], Math.floor(limit * 0.75));
  return {
    max_tokens: limit,
    ...(budget >= MIN_BUDGET && { thinking: { type: 'enabled', budget_tokens: budget } }),
  };
}

function usualLimit(id: string): number {
  if (/claude-3-(opus|sonnet|haiku)/.test(id)) return SMALLEST_LIMIT;
  return id.includes('claude-') && !id.includes('claude-3-5') ? 32_000 : 8192;
}
