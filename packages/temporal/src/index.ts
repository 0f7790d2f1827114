export type { ClusterAddress } from './address.ts';
export { type Cluster, type ClusterOptions, connectTemporal } from './client/connect-temporal.ts';
export type { RunSettings } from './protocol.ts';
