import { type Cue, findCue, type Relation, saysMoreIsComing } from "./cues.ts";
import { type Memory, type Role, type Trace, trace } from "./memory.ts";
import { leansOnContext } from "./semantic.ts";
import { countWords, isSpecific, ownVoice, readable, specificTerms } from "./words.ts";

const OPENING_WORDS = 12;
const VOICE_CHARS = 600;

export interface Turn {
  role: Role;
  text: string;
  /** Seconds since the previous message, where known. */
  idleSeconds?: number;
  /** The work before it is known to be finished, whatever was said. */
  wrappedUp?: boolean;
}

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

/**
 * What some words are about, beside the last five exchanges. It is `old` if half of their terms are known, and `new`
 * if they stand alone and name at least `fewest` things that are not.
 */
export function relate(memory: Memory, voice: string, specific: number[], fewest: number): Relation {
  const known = shared({ memory, specific });
  if (known > 0 && known >= specific.length / 2) return "old";
  // Each word in common, which may be chance, has to be outweighed by four new ones.
  const namesEnough = specific.length - known >= fewest + 4 * known;
  return namesEnough && !leansOnContext({ voice, opening: openingOf(voice) }) ? "new" : "unclear";
}

export function readPrompt(memory: Memory, turn: Turn): Prompt {
  const text = readable(turn.text);
  const wholeVoice = ownVoice(text).trim();
  const voice = wholeVoice.slice(0, VOICE_CHARS);
  const own = trace(turn.role, text);
  const { cue, subject } = findCue(voice, (rest) => relate(memory, rest, specificTerms(rest), 2));
  const bareAnnouncement = cue === "outright" && !/[\p{L}§]/u.test(subject);
  return {
    text,
    voice,
    opening: openingOf(voice),
    subject,
    wordCount: countWords(text.slice(0, VOICE_CHARS)),
    cue,
    moreComing: bareAnnouncement || saysMoreIsComing(wholeVoice),
    idleSeconds: turn.idleSeconds === undefined ? undefined : Math.max(0, turn.idleSeconds),
    wrappedUp: turn.wrappedUp ?? false,
    trace: own,
    specific: own.terms.filter(isSpecific),
    memory,
  };
}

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
