import type { Cue } from "./cues.ts";
import type { Guard } from "./guards.ts";
import { chooseLabel, phrasesOf, tidyLabel } from "./label.ts";
import { type Memory, memorise, trace } from "./memory.ts";
import { DEFAULT_THRESHOLDS, type Model, type Score, score, type Thresholds } from "./model.ts";
import { readPrompt } from "./read.ts";
import { measure } from "./signals.ts";
import weights from "./weights.json" with { type: "json" };
import { ownVoice, readable } from "./words.ts";

const LONG_CONVERSATION = 30;
const LONG_CONVERSATION_FACTOR = 0.9;
/** Set by hand: no labelled data records branches. */
const SWITCHED_BRANCH_LOG_ODDS = 1;
const LONGEST_ANSWER_WORDS = 15;
const ASKS_FOR_SECRET =
  /\b(?:what|which|need|provide|give|send|paste|enter|share|tell)\b[^.?\n]{0,60}\b(?:pass(?:word|phrase|code)|credentials|pin|token|api key|secret)\b/i;

export const SHIPPED_MODEL: Model = weights;

/** All that is kept of a conversation: plain JSON of bounded size. Only `label` holds anyone's words. */
export interface TopicState {
  memory: Memory;
  exchanges: number;
  /** How many of the latest turns belong to the current topic. */
  turnsOnTopic: number;
  /** Three to eight words; absent until a turn has named a subject. */
  label?: string;
  /** The last reply asked for a password or the like, so any word of a short answer may be one. */
  secretAskedFor?: boolean;
}

export interface Judgement extends Score {
  cue: Cue;
  /** Set when the prompt is of a kind that is never a shift. */
  guard?: Guard;
  /** The prompt says that the person has not finished. */
  moreComing: boolean;
  /** What the topic would be called if this prompt began a new one. */
  newLabel?: string;
}

export function newTopicState(): TopicState {
  return { memory: { recent: [], older: [] }, exchanges: 0, turnsOnTopic: 0 };
}

interface Circumstances {
  /** Seconds since the previous message. */
  idleSeconds?: number;
  /** The conversation had turns before the first that was observed. */
  resumed?: boolean;
  /** Since the previous prompt, the work was committed or its todo list finished. */
  wrappedUp?: boolean;
  /** The person has checked out another branch since the last reply. */
  switchedBranch?: boolean;
}

/** Judges the person's prompt against the earlier turns, and returns the state that includes it. */
export function observePrompt(
  state: TopicState,
  text: string,
  { idleSeconds, resumed = false, wrappedUp, switchedBranch }: Circumstances = {},
): { judgement: Judgement; state: TopicState } {
  const prompt = readPrompt(state.memory, { role: "user", text, idleSeconds, wrappedUp: wrappedUp || switchedBranch });
  const measurement = measure(prompt);
  const { cue, guard } = measurement;
  const { confidence, parts } = score(SHIPPED_MODEL, measurement, switchedBranch ? SWITCHED_BRANCH_LOG_ODDS : 0);
  const mayBeSecret = state.secretAskedFor && prompt.wordCount <= LONGEST_ANSWER_WORDS && cue !== "outright";
  const phrases = mayBeSecret ? [] : phrasesOf(prompt.subject);
  const newLabel = guard ? undefined : chooseLabel(phrases, [prompt.trace]);

  const memory = memorise(state.memory, mayBeSecret ? trace("user", "") : prompt.trace);
  const turnsOnTopic = cue === "outright" ? 1 : state.turnsOnTopic + 1;
  const current = cue === "outright" ? undefined : state.label;
  const keepsLabel = cue === "aside" || (guard !== undefined && current !== undefined) || guard === "pasted-error";
  const label = keepsLabel ? current : chooseLabel(phrases, memory.recent.slice(0, turnsOnTopic), current);
  // A first prompt has no topic to leave. Where the earlier turns were not seen, only a cue can tell.
  const canShift = state.exchanges > 0 || (resumed && cue === "outright");
  return {
    judgement: {
      confidence: canShift ? confidence : 0,
      parts,
      cue,
      guard,
      moreComing: prompt.moreComing,
      newLabel,
    },
    state: { memory, exchanges: state.exchanges + 1, turnsOnTopic, label },
  };
}

/** Takes in the agent's reply, which the next prompt is compared with. */
export function observeReply(state: TopicState, text: string): TopicState {
  const read = readable(text);
  const reply = trace("assistant", read);
  return {
    ...state,
    memory: memorise(state.memory, reply),
    turnsOnTopic: state.turnsOnTopic + 1,
    secretAskedFor: ASKS_FOR_SECRET.test(read.slice(-300)) || undefined,
    label: state.label ?? chooseLabel(phrasesOf(ownVoice(read)), [reply]),
  };
}

/** Records that the latest prompt did begin a new topic, which is called `label`. */
export function confirmShift(state: TopicState, label: string): TopicState {
  const turnsOnTopic = state.memory.recent.findIndex(({ role }) => role === "user") + 1;
  return { ...state, turnsOnTopic, label: tidyLabel(readable(label)) ?? state.label };
}

/** The thresholds for the next prompt: after 30 exchanges, both drop by a tenth. */
export function thresholdsFor(
  { exchanges }: TopicState,
  { suggest, auto }: Thresholds = DEFAULT_THRESHOLDS,
): Thresholds {
  const factor = exchanges >= LONG_CONVERSATION ? LONG_CONVERSATION_FACTOR : 1;
  return { suggest: suggest * factor, auto: auto * factor };
}
