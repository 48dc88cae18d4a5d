import { findCue, type Relation, saysMoreIsComing } from "./cues.ts";
import { type Memory, type Role, trace } from "./memory.ts";
import { openingOf, type Prompt, shared } from "./prompt.ts";
import { leansOnContext } from "./semantic.ts";
import { countWords, isSpecific, ownVoice, readable, specificTerms } from "./words.ts";

const VOICE_CHARS = 600;

export interface Utterance {
  role: Role;
  text: string;
  /** Seconds since the previous message, where known. */
  idleSeconds?: number;
  /** The work before it is known to be finished, whatever was said. */
  wrappedUp?: boolean;
}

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

export function readPrompt(memory: Memory, turn: Utterance): Prompt {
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
