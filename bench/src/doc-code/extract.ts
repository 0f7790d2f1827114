// One cold extraction, as a process of its own: `extract.js toolspan|peer FILE`.
const [contender, file = ''] = process.argv.slice(2);

if (contender === 'toolspan') {
  const { generateSpecs } = await import('@toolspan/doc-code');
  console.log(generateSpecs({ files: [file], out: 'tools.generated.ts' }).code);
} else {
  const { createGenerator } = await import('ts-json-schema-generator');
  const generator = createGenerator({ path: file, skipTypeCheck: true, functions: 'hide' });
  console.log(JSON.stringify(generator.createSchema('*')));
}

export {};
