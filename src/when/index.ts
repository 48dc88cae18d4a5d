import * as z from "zod";
import type { Locality } from "../core/clock.ts";
import { DAY } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { nextRing } from "./calendar.ts";
import type { Parts } from "./grammar/parts.ts";
import { type Located, locate, notATime } from "./locate.ts";
import { phraseAt } from "./phrase.ts";
import { resolve, type When } from "./resolve.ts";
import { Words } from "./words.ts";
import { zoneOf } from "./zones.ts";

export { describeRepeat, describeWhen } from "./describe.ts";
export type { When };

const LONGEST_INPUT = 10_000;

/** A `Locality` as a caller sends it. */
export const localitySchema = z.object({
  zone: z.string().max(200).optional(),
  utcOffset: z.number().min(-1080).max(1080).optional(),
  locale: z.string().max(200).optional(),
});

/**
 * Splits words such as `at 3pm call Sam` or `me to call Sam in 5 min` into the time and the rest. The time is read
 * whole, or refused with the cause. A word that holds spaces, having been quoted, is the whole time or none of it.
 * A `guess` says how it read words that could be either, and belongs in the confirmation.
 */
export function splitWhen(
  typed: readonly string[],
  now: number,
  speaker: Locality = {},
): When & { rest: string[]; guess?: string } {
  if (typed.join(" ").length > LONGEST_INPUT)
    throw new Refusal("That text is too long. Put it in a file, and name the file.");
  const all = (typed.length === 1 ? wordsIn(typed[0] ?? "") : typed).filter((word) => word.trim() !== "");
  const isAddressed = all.length > 1 && /^me$/i.test(all[0] ?? "");
  const words = all.slice(isAddressed ? 1 : 0);
  const { parts, said, text, guess } = quotedTime(words) ?? locate(new Words(words));
  const isFiller = text.length > 1 && (/^[-–—:]$/.test(text[0] ?? "") || (isAddressed && /^to$/i.test(text[0] ?? "")));
  return { ...resolveFor(parts, said, now, speaker), rest: text.slice(isFiller ? 1 : 0), guess };
}

/** Reads a text that is nothing but a time. */
export function parseWhen(text: string, now: number, speaker: Locality = {}): When {
  const words = new Words(wordsIn(text));
  const { parts, end } = phraseAt(words, 0, true);
  if (end === 0) throw notATime(words);
  if (end < words.length) throw halfRead(words, end);
  return resolveFor(parts, text.trim(), now, speaker);
}

/** The first repeat after `now`, and how many were passed over. Undefined for what rings once. */
export function nextRepeat({ due, every, calendar }: When, now: number): { due: number; missed: number } | undefined {
  if (calendar) {
    const next = { due: nextRing(calendar, due), missed: 0 };
    for (; next.due <= now; next.missed++) next.due = nextRing(calendar, next.due);
    return next;
  }
  if (every === undefined) return undefined;
  // Whole days without a calendar were stored with no zone. They keep their time on this process's clock.
  const after = (count: number): number =>
    every % DAY === 0 ? new Date(due).setDate(new Date(due).getDate() + (count * every) / DAY) : due + count * every;
  let count = Math.max(1, Math.floor((now - due) / every));
  while (after(count) <= now) count++;
  return { due: after(count), missed: count - 1 };
}

function halfRead(words: Words, end: number): Refusal {
  return new Refusal(
    `${words.quote(end, words.length)} cannot be read together with ${words.quote(0, end)}. Give one time.`,
  );
}

function wordsIn(text: string): string[] {
  return text.trim().split(/\s+/);
}

function quotedTime(words: string[]): Located | undefined {
  for (const index of [0, words.length - 1]) {
    const said = words[index]?.trim() ?? "";
    // In `30m "every day"`, the time has been given already.
    if (!/\s/.test(said) || (index > 0 && phraseAt(new Words(words), 0).end > 0)) continue;
    const quoted = new Words(wordsIn(said));
    const { parts, end } = phraseAt(quoted, 0, true);
    if (end === quoted.length) return { parts, said: said.replace(/:$/, ""), text: words.toSpliced(index, 1) };
    if (index === 0 && end > 0) throw halfRead(quoted, end);
  }
  return undefined;
}

function resolveFor(parts: Parts, said: string, now: number, speaker: Locality): When {
  const refuse = (cause: string): never => {
    throw new Refusal(`"${said}" ${cause}`);
  };
  return resolve(parts, { now, zone: parts.zone ?? zoneOf(speaker, now), locale: speaker.locale, said, refuse });
}
