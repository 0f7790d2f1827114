// The API reference covers every public entry point, read from the built types so that packages link up.
import { resolve } from 'node:path';
import { Converter, ReflectionKind } from 'typedoc';
import { packagesIn } from './scripts/workspace.js';

const entryPoints = packagesIn('packages')
  .flatMap((library) => library.entryPoints)
  .filter(({ internal }) => !internal);

/** Names each module as users import it. */
function nameModules(app) {
  app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
    if (!reflection.kindOf(ReflectionKind.Module)) return;
    const file = context.getSymbolFromReflection(reflection)?.declarations?.[0]?.fileName;
    const entryPoint = file && entryPoints.find(({ types }) => types === resolve(file));
    if (entryPoint) reflection.name = entryPoint.specifier;
  });
}

export default {
  name: 'toolspan',
  entryPoints: entryPoints.map(({ types }) => types.replaceAll('\\', '/')),
  tsconfig: 'tsconfig.api.json',
  plugin: [nameModules],
  excludeInternal: true,
  disableSources: true,
  treatWarningsAsErrors: true,
  readme: 'none',
  out: 'docs/api',
};
