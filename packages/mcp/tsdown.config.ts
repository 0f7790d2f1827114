import { library } from '../../tsdown.base.ts';

export default library({
  index: 'src/index.ts',
  config: 'src/config.ts',
  server: 'src/server.ts',
  internal: 'src/internal.ts',
});
