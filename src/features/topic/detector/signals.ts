import type { Cue } from "./cues.ts";
import { findGuard, type Guard } from "./guards.ts";
import { LEXICAL } from "./lexical.ts";
import { type Prompt, shared } from "./prompt.ts";
import { leansOnContext, makesRequest, opensAsFollowUp, SEMANTIC } from "./semantic.ts";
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
  /** It is too short to set out a task, and needs the earlier turns to make sense. */
  dependent: boolean;
}

function isJump(prompt: Prompt): boolean {
  const known = shared(prompt, 10);
  // Each word in common, which may be chance, has to be outweighed by four new ones.
  const needed = (makesRequest(prompt) ? 2 : 3) + 4 * known;
  return prompt.specific.length - known >= needed && !leansOnContext(prompt);
}

export function measure(prompt: Prompt): Measurement {
  return {
    values: SIGNALS.map((signal) => Number(signal.measure(prompt))),
    cue: prompt.cue,
    guard: prompt.cue === "outright" ? undefined : findGuard(prompt),
    jump: isJump(prompt),
    dependent: prompt.wordCount <= BRIEF_WORDS && opensAsFollowUp(prompt),
  };
}
