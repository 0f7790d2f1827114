export { createRecorder, type Recorder, type RecorderOptions } from './recording/recorder.ts';
export type { RecordedRun } from './recording/recording.ts';
export { type ReplayModel, type ReplayOptions, replayModel } from './recording/replay-model.ts';
export {
  type Responder,
  type ScriptedCall,
  type ScriptedModel,
  type ScriptedReply,
  scriptedModel,
} from './scripted-model.ts';
