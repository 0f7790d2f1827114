import { useEffect, useRef, useState } from 'react';
import { Choice } from '../display/choice.tsx';
import { Code, JsonCode } from '../display/code.tsx';
import { Empty } from '../display/empty.tsx';
import { formatDuration } from '../display/format.ts';
import { Content, Failure, Repairs } from '../display/outcome.tsx';
import { SchemaForm } from '../form/schema-form.tsx';
import type { Value } from '../form/shape.ts';
import { answerCall, type Call } from './calls.ts';

export function CallResult({ name, call }: { name: string; call: Call | undefined }) {
  const [view, setView] = useState<'output' | 'record'>('output');
  const heading = useRef<HTMLDivElement>(null);
  const { record, content = [] } = call?.result ?? {};
  const { message, progress, total } = call?.progress ?? {};
  const running = call?.running;

  // Under a long form, the result would start out of sight.
  useEffect(() => {
    if (running) heading.current?.scrollIntoView({ block: 'nearest' });
  }, [running]);

  return (
    <section className="result" aria-label="Result">
      <div className="bar" ref={heading}>
        <h2>Result</h2>
        <span role="status" className="state">
          {record ? (
            <>
              <span className={record.error ? 'badge bad' : 'badge good'}>{record.error?.code ?? 'ok'}</span>
              {(record.durationMs > 0 || !record.error) && formatDuration(record.durationMs)}
            </>
          ) : (
            running && <span className="badge">running</span>
          )}
        </span>
        {record && (
          <Choice
            label="Show"
            options={{ output: 'Output', record: 'Record' }}
            value={view}
            onChange={setView}
          />
        )}
      </div>
      {!call && (
        <Empty title="No call yet">
          The tool really runs: calling it is your approval, and only a deny rule stops it.
        </Empty>
      )}
      {running && !record && (
        <div className="progress">
          <progress aria-label="Progress" value={total ? progress : undefined} max={total} />
          {message}
        </div>
      )}
      {call?.asked && <Question key={call.asked.id} name={name} asked={call.asked} />}
      {call?.failure && <Failure error={{ message: call.failure }} />}
      {record && view === 'record' && <JsonCode value={record} />}
      {record && view === 'output' && (
        <>
          <Repairs repairs={record.repairs} />
          {record.error ? <Failure error={record.error} /> : <Content parts={content} />}
        </>
      )}
      {call?.log && (
        <>
          <h2>Log</h2>
          <Code text={call.log.trimEnd()} />
        </>
      )}
    </section>
  );
}

function Question({
  name,
  asked: { question, approval },
}: {
  name: string;
  asked: NonNullable<Call['asked']>;
}) {
  const [answer, setAnswer] = useState<Value>(question.schema ? {} : '');
  const form = useRef<HTMLFormElement>(null);
  // The form takes the focus, and no button does, so that a stray Enter approves nothing.
  useEffect(() => form.current?.focus(), []);

  return (
    <form
      ref={form}
      tabIndex={-1}
      className="question"
      aria-label="Question"
      onSubmit={(event) => {
        event.preventDefault();
        answerCall(name, approval || answer);
      }}
    >
      <p>{question.message}</p>
      {question.schema && <SchemaForm schema={question.schema} value={answer} onChange={setAnswer} />}
      {!approval && !question.schema && (
        <input aria-label="Answer" onChange={(event) => setAnswer(event.target.value)} />
      )}
      <div className="actions">
        <button type="submit" className="primary">
          {approval ? 'Allow' : 'Answer'}
        </button>
        <button type="button" onClick={() => answerCall(name, undefined)}>
          Decline
        </button>
      </div>
    </form>
  );
}
