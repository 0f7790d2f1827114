/** A tool's doc prompt as plain data. */
export interface PromptSections {
  /** `name`, `category`, `version` and the like. */
  metadata?: Record<string, string>;
  purpose?: string;
  capabilities?: string;
  parameters?: string;
  output?: string;
  /** Further sections by tag name, such as `bestFor`. */
  other?: Record<string, string>;
}

/** What a model is told about a tool. Subclass it, or chain its setters. */
export class DocCodeToolPrompt {
  readonly sections: PromptSections;

  constructor(sections: PromptSections = {}) {
    this.sections = { ...sections };
  }

  /** Takes the entries as one object, or as `name, category, version, priority, stability`. */
  setMetadata(first: string | Record<string, string>, ...rest: (string | undefined)[]): this {
    const values = [first, ...rest];
    const keys = ['name', 'category', 'version', 'priority', 'stability'];
    const entries =
      typeof first === 'object' ? Object.entries(first) : keys.map((key, at) => [key, values[at]]);
    const given = entries.filter(([, value]) => value !== undefined);
    this.sections.metadata = { ...this.sections.metadata, ...Object.fromEntries(given) };
    return this;
  }

  setPurpose(purpose: string): this {
    this.sections.purpose = purpose;
    return this;
  }

  setCapabilities(capabilities: string): this {
    this.sections.capabilities = capabilities;
    return this;
  }

  setParameters(parameters: string): this {
    this.sections.parameters = parameters;
    return this;
  }

  setOutput(output: string): this {
    this.sections.output = output;
    return this;
  }

  /** The prompt as text: the tool's name as a heading, then a labelled line for each section. */
  format(): string {
    const {
      metadata: { name, ...metadata } = {},
      purpose,
      capabilities,
      parameters,
      output,
      other,
    } = this.sections;
    const lines = labelled({ purpose, capabilities, parameters, output, ...other, ...metadata });
    return (name ? [`## ${name}`, ...lines] : lines).join('\n');
  }
}

/** A prompt's text, less the heading with its tool's name. */
export function bodyOf(prompt: DocCodeToolPrompt): string {
  return prompt.format().replace(/^## .*\n?/, '');
}

/** The prompt as a tool's description: its purpose first, then what helps to choose and use the tool. */
export function describePrompt(prompt: DocCodeToolPrompt): string {
  // A subclass that writes its own text may say what the sections don't.
  if (prompt.format() !== new DocCodeToolPrompt(prompt.sections).format()) return bodyOf(prompt);
  const { purpose, capabilities, parameters, output, other } = prompt.sections ?? {};
  return [...(purpose ? [purpose] : []), ...labelled({ capabilities, parameters, output, ...other })].join(
    '\n',
  );
}

function labelled(sections: Record<string, string | undefined>): string[] {
  return Object.entries(sections).flatMap(([tag, text]) => {
    const words = tag.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
    return text ? [`${words.charAt(0).toUpperCase()}${words.slice(1)}: ${asText(text)}`] : [];
  });
}

/** Files that are never type-checked pass lists and records too. */
function asText(section: unknown): string {
  if (Array.isArray(section)) return section.map(asText).join(', ');
  return String(section) === '[object Object]' ? JSON.stringify(section) : String(section);
}
