import { library } from '../../tsdown.base.ts';

export default library({ toolspan: 'src/toolspan.ts' }, { dts: false });
