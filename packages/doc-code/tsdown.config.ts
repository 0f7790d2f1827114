import { library } from '../../tsdown.base.ts';

const bundlers = ['vite', 'rollup', 'rolldown', 'esbuild', 'webpack'];

export default library({
  loader: 'src/loader.ts',
  ...Object.fromEntries(bundlers.map((name) => [name, `src/plugin/${name}.ts`])),
});
