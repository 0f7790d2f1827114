import type { CommandTracing } from './start-tracing.ts';

/** Tracing, if the standard variables ask for it. Otherwise none of its code is loaded. */
export async function openTracing(): Promise<CommandTracing | undefined> {
  const { env } = process;
  const hasEndpoint = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  const named = env.OTEL_TRACES_EXPORTER || (hasEndpoint ? 'otlp' : '');
  const exporters = named
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((name) => name && name !== 'none');
  if (!exporters.length || env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true') return undefined;
  return (await import('./start-tracing.ts')).startTracing(exporters);
}
