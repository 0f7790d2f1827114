import {
  type CallOptions,
  callTool,
  createApprover,
  ToolRegistry,
  type UsedTool,
} from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';
import { loadSkills, type SkillFolder, type SkillOptions, type SkillSource } from '../src/index.ts';
import { type Files, folderWith } from './python-project.ts';

export interface SkillProject {
  cwd: string;
  source: SkillSource;
  registry: ToolRegistry;
  write(files: Files): void;
  names(): string[];
  call(name: string, input: unknown, scope?: CallOptions): Promise<UsedTool>;
}

export const PYTOOL = 'def double(n: int) -> int:\n    """Double a number."""\n    return n * 2\n';
export const yes: CallOptions = { approve: createApprover({ yes: true }) };

export function skillText(name: string, body = 'Do it well.', extra = ''): string {
  return `---\nname: ${name}\ndescription: All about ${name}\n${extra}---\n${body}\n`;
}

export async function open(
  files: Files,
  dirs: (string | SkillFolder)[] = ['.'],
  options: SkillOptions = {},
): Promise<SkillProject> {
  const cwd = folderWith(files);
  const source = await loadSkills(dirs, { cwd, ...options });
  const registry = new ToolRegistry([source]);
  onTestFinished(() => registry.close());
  return {
    cwd,
    source,
    registry,
    write: (more) => void folderWith(more, cwd),
    names: () => registry.list().map((tool) => tool.name),
    call: (name, input, scope = {}) => callTool({ name, input }, { ...scope, registry }),
  };
}
