import docCode from '@toolspan/doc-code/rolldown';
import { library } from '../../tsdown.base.ts';

export default library({ index: 'src/index.ts' }, { plugins: [docCode()] });
