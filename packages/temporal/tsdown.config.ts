import { library } from '../../tsdown.base.ts';

export default library({ index: 'src/index.ts', worker: 'src/worker.ts', workflows: 'src/workflows.ts' });
