export type {
  ErrorReply,
  ModelReply,
  RawReply,
  Reply,
  SeenMessage,
  SeenRequest,
  WireFormatName,
} from './script.ts';
export { startWireServer, type WireServer, type WireServerOptions } from './server.ts';
