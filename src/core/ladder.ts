import type { Channel, Presence } from "./channel.ts";
import { HOUR, MINUTE, SECOND } from "./duration.ts";

export interface Climber {
  since: number;
  /** When it had its one interruption at the desk, or turned out to need none. */
  metAt?: number;
  /** An agent waits for it, so it climbs whenever the person leaves, whether or not they have seen it. */
  blocks?: boolean;
  /** Milliseconds without a sign of the person before it is pushed. Infinity if it never is. */
  awayAfter: number;
}

export type Rung = "editor" | Channel["rung"];

/** How long an entry waits for a pause in the typing before the desktop gets it. */
const PATIENCE = 2 * MINUTE;
/** After this, an entry that holds nobody up is old news. */
const NEWS_FOR = HOUR;
/** Leaving a pane, locking the screen and coming back send no word, so they are looked for this often. */
const WHILE_LOOKING = 3 * SECOND;
const WHILE_OPEN = 30 * SECOND;

/** Where an entry is due now, and when that may next change. */
export function rungsFor(climber: Climber, presence: Presence, now: number): { rungs: Rung[]; next: number } {
  const { since, metAt, blocks, awayAfter } = climber;
  const { lastSignAt, lookingUntil = 0, inEditor, gone } = presence;
  if (lookingUntil > now) return { rungs: [], next: Math.min(lookingUntil, now + WHILE_LOOKING) };

  const isForDesk = metAt === undefined && (blocks || now < since + NEWS_FOR);
  const isUnseen = blocks || lastSignAt <= (metAt ?? since + NEWS_FOR);
  const isForAfar = isUnseen && awayAfter !== Infinity;
  const due: [Rung, number][] = [
    ["editor", isForDesk ? now : Infinity],
    ["desk", isForDesk ? (inEditor ? since + PATIENCE : now) : Infinity],
    ["afar", isForAfar ? (gone ? now : Math.max(since, lastSignAt) + awayAfter) : Infinity],
  ];
  const later = [...due.map(([, at]) => at), since + NEWS_FOR, isForAfar ? now + WHILE_OPEN : Infinity];
  const rungs = due.filter(([, at]) => at <= now).map(([rung]) => rung);
  return { rungs, next: Math.min(...later.filter((at) => at > now)) };
}
