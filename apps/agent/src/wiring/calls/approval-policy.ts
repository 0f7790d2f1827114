import type { Settings } from '@toolspan/project';
import type { ApprovalPolicy, ApprovalRequest } from '@toolspan/tools-generics';
import type { Flags } from '../../cli/flags.ts';
import { canAsk } from '../../terminal/questions.ts';

/** The user's rules from flags and settings, with a prompt if there is a terminal to show it on. */
export function approvalPolicy(flags: Flags, settings: Settings, interactive: boolean): ApprovalPolicy {
  const rules = (kind: 'allow' | 'ask' | 'deny'): string[] => [...(flags[kind] ?? []), ...settings[kind]];
  const policy: ApprovalPolicy = {
    allow: rules('allow'),
    ask: rules('ask'),
    deny: rules('deny'),
    yes: flags.yes,
    hint,
  };
  if (interactive && canAsk()) {
    policy.prompt = async (request) => (await import('../../terminal/ask-approval.ts')).askApproval(request);
  }
  return policy;
}

function hint({ tool, review }: ApprovalRequest): string {
  const byRule = review.ask === 'by_default' ? `--allow ${tool.name} or ` : '';
  return `The user can run toolspan on a terminal, or with ${byRule}--yes.`;
}
