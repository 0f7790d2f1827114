export { type Toolbox, type ToolboxOptions, toolbox } from './toolbox.ts';
