import { useState } from 'react';
import { Choice } from '../display/choice.tsx';
import { JsonCode } from '../display/code.tsx';
import { Empty } from '../display/empty.tsx';
import { counted } from '../display/format.ts';
import { Failure } from '../display/outcome.tsx';
import type { ProviderDefinition } from '../protocol.ts';
import { useQuery } from '../server/use-query.ts';

const PROVIDERS: Record<ProviderDefinition['target'], string> = {
  'openai-responses': 'OpenAI Responses',
  'openai-chat': 'Chat Completions',
  anthropic: 'Anthropic',
  gemini: 'Gemini',
};

export function ProvidersTab({ name, mark }: { name: string; mark: string }) {
  const [target, setTarget] = useState<ProviderDefinition['target']>('openai-responses');
  const [strict, setStrict] = useState(false);
  const { data, error } = useQuery('definitions', { name, strict: `${strict}` }, mark);
  const definition = data?.find((candidate) => candidate.target === target);

  return (
    <div className="columns">
      <div className="bar wide">
        <Choice label="Provider" options={PROVIDERS} value={target} onChange={setTarget} />
        <label className="check">
          <input type="checkbox" checked={strict} onChange={(event) => setStrict(event.target.checked)} />
          With <code>--strict</code>
        </label>
      </div>
      {error && <Failure error={{ message: error }} />}
      {definition?.ok === false && (
        <Failure error={{ message: `The tool is left out of requests: ${definition.reason}` }} />
      )}
      {definition?.ok && (
        <>
          <section>
            <h2>Sent as</h2>
            <JsonCode value={definition.wire} />
          </section>
          <section>
            <h2>{counted(definition.changes.length, 'change')}</h2>
            {!definition.changes.length && (
              <Empty title="Nothing is changed">
                The provider takes the name and the schema as they are.
              </Empty>
            )}
            {definition.changes.map(({ path, message, lossy }) => (
              <div key={`${path} ${message}`} className={lossy ? 'change lossy' : 'change'}>
                <code>{path}</code>
                <p>{message}</p>
                {lossy && (
                  <p className="muted">
                    The provider no longer enforces this. The pipeline still checks each call.
                  </p>
                )}
              </div>
            ))}
          </section>
        </>
      )}
    </div>
  );
}
