import { library } from '../../tsdown.base.ts';

export default library({ 'ai-sdk': 'src/ai-sdk.ts', 'openai-agents': 'src/openai-agents.ts' });
