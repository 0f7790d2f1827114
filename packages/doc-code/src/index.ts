export { type Generated, type GenerateOptions, generateSpecs } from './generator/generate-specs.ts';
