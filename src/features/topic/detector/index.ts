export type { Cue } from "./cues.ts";
export {
  confirmShift,
  type Judgement,
  newTopicState,
  observePrompt,
  observeReply,
  SHIPPED_MODEL,
  type TopicState,
  thresholdsFor,
} from "./detector.ts";
export { type Dialogue, type Example, examplesOf, measureDialogue, parseDialogues } from "./dialogues.ts";
export { crossValidate, type OutOfFold, predict } from "./evaluate.ts";
export type { Guard } from "./guards.ts";
export { type Figures, figuresOf } from "./metrics.ts";
export { DEFAULT_THRESHOLDS, type Model, score, type Thresholds } from "./model.ts";
export { train } from "./train.ts";
