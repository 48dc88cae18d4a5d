import { runInNewContext } from "node:vm";

/** A user's pattern can backtrack for ever. This throws when its time is up, so that the daemon does not hang. */
export function matchesWithin(milliseconds: number, pattern: RegExp, text: string): boolean {
  return runInNewContext("pattern.test(text)", { pattern, text }, { timeout: milliseconds });
}
