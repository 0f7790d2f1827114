import type { PtrrStep } from '../events.ts';

const BRIEFLY = 'Write a few short sentences, and no JSON.';

export const REASON: Record<PtrrStep, string> = {
  plan: `Before you act, think: which of the tools does this task need, if any, and in what order? Name them. ${BRIEFLY}`,
  try: `Think: which calls of the plan can be made now, and with what input? Name the tools. ${BRIEFLY}`,
  refine: `Think: do the results finish the task? If not, name the tools that are still needed. ${BRIEFLY}`,
  retry: `A call failed. Think: why, and what must change? Name the tool to use, or say why none can help. ${BRIEFLY}`,
};

export const JUDGE: string = `Check that reasoning against the task and the tools. Say what is wrong or missing, or that it is sound. ${BRIEFLY}`;

export const HOW_TO_PLAN = `Reply with one JSON object and nothing else. If a tool fits the task, plan to use it rather than working the result out yourself:
{"plan": [<each move in a few words, with the name of its tool>]}
Only if no tool fits, or none is needed:
{"answer": <your answer to the user>}`;

export const OUTPUT = 'Now act on this.';
