import type { Cue } from "./cues.ts";
import type { Memory, Trace } from "./memory.ts";

const OPENING_WORDS = 12;

/** A turn, read once in every way that the signals and guards need. It is never stored. */
export interface Prompt {
  text: string;
  /** The start of the writer's own words, without code and quotations. */
  voice: string;
  opening: string;
  /** `voice`, from where its cue ends. */
  subject: string;
  wordCount: number;
  cue: Cue;
  moreComing: boolean;
  idleSeconds: number | undefined;
  wrappedUp: boolean;
  trace: Trace;
  /** The terms that could name a subject. */
  specific: number[];
  memory: Memory;
}

export type Signals = Record<string, (prompt: Prompt) => number | boolean>;

export const openingOf = (voice: string): string => voice.split(/\s+/, OPENING_WORDS).join(" ");

export function lastBySame({ memory, trace }: Prompt): Trace | undefined {
  return memory.recent.find(({ role }) => role === trace.role);
}

export function lastByOther({ memory, trace }: Prompt): Trace | undefined {
  return memory.recent.find(({ role }) => role !== trace.role);
}

/** The hashes of the last `turns` turns, one for each turn that holds it. */
export function recall(
  { memory }: Pick<Prompt, "memory">,
  turns?: number,
  kind: "terms" | "names" | "pairs" = "terms",
): number[] {
  return ([] as number[]).concat(...memory.recent.slice(0, turns).map((turn) => turn[kind]));
}

/** How many of the prompt's specific terms the last `turns` turns hold, or all that are kept. */
export function shared(prompt: Pick<Prompt, "memory" | "specific">, turns?: number): number {
  const known = new Set(recall(prompt, turns));
  return prompt.specific.filter((term) => known.has(term)).length;
}
