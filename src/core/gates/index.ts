import type { Candidate } from "../nudge.ts";
import { budget } from "./budget.ts";
import { enabled, snooze } from "./controls.ts";
import { doubt } from "./doubt.ts";
import { type Gate, PASS, type Situation, type Verdict } from "./gate.ts";
import { interrupted } from "./interrupted.ts";
import { loopGuard, replay } from "./loops.ts";
import { focus, priority } from "./loudness.ts";
import { cooldown, dismissed } from "./repetition.ts";
import { safeMoment } from "./safe-moment.ts";

const GATES: readonly (readonly [string, Gate])[] = [
  ["enabled", enabled],
  ["replay", replay],
  ["loop_guard", loopGuard],
  ["interrupted", interrupted],
  ["snooze", snooze],
  ["dismissed", dismissed],
  ["cooldown", cooldown],
  ["safe_moment", safeMoment],
  ["budget", budget],
  ["doubt", doubt],
  ["priority", priority],
  ["focus", focus],
];

export type Ruling = Verdict & { gate?: string };

/** The first gate that holds or drops decides. Otherwise it passes, quietly if any gate says so. */
export function judge(candidate: Candidate, situation: Situation, now: number): Ruling {
  let ruling: Ruling = PASS;
  for (const [name, gate] of GATES) {
    const verdict = gate(candidate, situation, now);
    if (verdict.type !== "pass") return { gate: name, ...verdict };
    if (verdict.quietly) ruling = { gate: name, ...verdict };
  }
  return ruling;
}
