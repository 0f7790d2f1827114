import { library } from '../../tsdown.base.ts';

export default library(
  { toolspan: 'src/toolspan.ts' },
  { dts: false, copy: [{ from: '../inspector/dist', to: 'dist', rename: 'inspector' }] },
);
