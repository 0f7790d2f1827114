import type { ToolAnnotations } from '@toolspan/tools-generics';
import { ErrorBoundary } from '../app/error-boundary.tsx';
import { linkTo } from '../app/route.ts';
import { Code, JsonCode } from '../display/code.tsx';
import { Empty } from '../display/empty.tsx';
import type { ToolDetail } from '../protocol.ts';
import { useQuery } from '../server/use-query.ts';
import { CallTab } from './call-tab.tsx';
import { ProvidersTab } from './providers-tab.tsx';

const TABS = { call: 'Call', prompt: 'Prompt', schemas: 'Schemas', providers: 'Providers' };

export function ToolPage({ name, tab = '', mark }: { name: string; tab?: string; mark: string }) {
  const { data: tool, error } = useQuery('tool', { name }, mark);
  const shown = Object.hasOwn(TABS, tab) ? tab : 'call';
  const back = (
    <a className="back" href={linkTo('tools')}>
      ← All tools
    </a>
  );
  if (!tool)
    return (
      error && (
        <>
          {back}
          <Empty title="This tool is not loaded">{error}</Empty>
        </>
      )
    );

  // A built-in's file is not one that the user has.
  const location = tool.source === 'builtin' ? undefined : tool.location;
  // An absolute path that ends in the label says no more than the label does.
  const file = !location || location.file.endsWith(tool.source) ? tool.source : location.file;
  return (
    <>
      {back}
      <header className="heading">
        <div className="title">
          <h1 className="mono">{tool.name}</h1>
          <Marks {...tool.annotations} />
          <span className="place">{location?.line ? `${file}:${location.line}` : file}</span>
        </div>
        <p className="lead">
          {tool.description.split('\n\n')[0] || 'No description: a model has only the name to go by.'}
        </p>
        <nav className="tabs" aria-label="Tool">
          {Object.entries(TABS).map(([id, label]) => (
            <a key={id} href={linkTo('tools', name, id)} aria-current={id === shown ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
      </header>
      <ErrorBoundary key={shown}>
        {shown === 'call' && <CallTab tool={tool} />}
        {shown === 'prompt' && <PromptTab tool={tool} />}
        {shown === 'schemas' && <SchemasTab tool={tool} />}
        {shown === 'providers' && <ProvidersTab name={name} mark={mark} />}
      </ErrorBoundary>
    </>
  );
}

function Marks({ mutates, destructive, idempotent, openWorld }: ToolAnnotations) {
  return (
    <>
      {destructive && <span className="badge bad">destructive</span>}
      {mutates && !destructive && <span className="badge warn">changes things</span>}
      {mutates === false && <span className="badge good">read-only</span>}
      {idempotent && <span className="badge">idempotent</span>}
      {openWorld && <span className="badge">open world</span>}
    </>
  );
}

function PromptTab({ tool }: { tool: ToolDetail }) {
  return (
    <div className="columns">
      <section>
        <h2>Description</h2>
        <p className="muted">Sent beside the schema to a model that calls tools natively.</p>
        <Code text={tool.description} />
      </section>
      <section>
        <h2>As a prompt</h2>
        <p className="muted">The whole tool in words, for a system prompt.</p>
        <Code text={tool.prompt} />
      </section>
    </div>
  );
}

function SchemasTab({ tool }: { tool: ToolDetail }) {
  return (
    <div className="columns">
      <section>
        <h2>Input schema</h2>
        <JsonCode value={tool.inputSchema} />
      </section>
      <section>
        <h2>Output schema</h2>
        {tool.outputSchema ? (
          <JsonCode value={tool.outputSchema} />
        ) : (
          <Empty title="None">The tool does not say what it returns.</Empty>
        )}
      </section>
    </div>
  );
}
