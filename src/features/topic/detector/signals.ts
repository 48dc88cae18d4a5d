import type { Cue } from "./cues.ts";
import { findGuard, type Guard } from "./guards.ts";
import { LEXICAL } from "./lexical.ts";
import { type Prompt, shared } from "./prompt.ts";
import { relate } from "./read.ts";
import { makesRequest, opensAsFollowUp, SEMANTIC } from "./semantic.ts";
import { STRUCTURAL } from "./structural.ts";

const BRIEF_WORDS = 15;
const BY_PART = { lexical: LEXICAL, semantic: SEMANTIC, structural: STRUCTURAL };

export type Part = keyof typeof BY_PART;

export const SIGNALS = Object.entries(BY_PART).flatMap(([part, signals]) =>
  Object.entries(signals).map(([name, measure]) => ({ part: part as Part, name, measure })),
);

/** All that a model needs to know of a turn. It does not depend on any weights. */
export interface Measurement {
  /** In the order of `SIGNALS`. */
  values: number[];
  cue: Cue;
  guard: Guard | undefined;
  /** It stands alone, names a subject, and has next to nothing in common with the last five exchanges. */
  jump: boolean;
  /** It is too short to set out a task, and either needs the earlier turns to make sense or is in their words. */
  dependent: boolean;
  /** It is as short, and names something that the last five exchanges did. */
  related: boolean;
}

export function measure(prompt: Prompt): Measurement {
  const relation = relate(prompt.memory, prompt.voice, prompt.specific, makesRequest(prompt) ? 2 : 3);
  const brief = prompt.wordCount <= BRIEF_WORDS;
  const known = shared(prompt);
  return {
    values: SIGNALS.map((signal) => Number(signal.measure(prompt))),
    cue: prompt.cue,
    guard: prompt.cue === "outright" ? undefined : findGuard(prompt),
    jump: relation === "new",
    dependent: brief && ((relation === "old" && known >= 2) || opensAsFollowUp(prompt)),
    related: brief && known > 0,
  };
}
