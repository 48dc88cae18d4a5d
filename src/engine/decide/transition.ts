import type { Route } from "../../core/event.ts";
import { bodyOf } from "../../core/message.ts";
import type { Candidate, Decision, Nudge, NudgeStatus } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import { climbSoon, deliveryIn } from "../deliver/deliveries.ts";
import type { Withdrawal } from "../intake/changes.ts";

export type Why = Pick<Decision, "outcome" | "reason" | "gate" | "until">;

/** Where a nudge can go from each status. From any, it can also be `gone`. */
const NEXT: Record<NudgeStatus | "found", readonly NudgeStatus[]> = {
  found: ["held", "open", "queued"],
  held: ["open"],
  open: ["open", "held", "dismissed"],
  dismissed: [],
  queued: ["queued", "handed", "delivered"],
  handed: ["queued", "delivered"],
  delivered: ["delivered"],
};

/** What a dismissed or delivered nudge gives up. The rest is enough to know its evidence again. */
const WORDLESS = { text: "", excerpt: undefined, inboxText: undefined, actions: [] };

/** The one function that stores a nudge or changes its status. It returns the nudge as stored. */
export function transition<Kind extends Candidate>(
  base: Base,
  nudge: Kind & { status?: NudgeStatus },
  status: NudgeStatus | "gone",
  why?: Why,
): Nudge<Kind> {
  const { store, bulletins, clock } = base;
  const from = nudge.status ?? "found";
  if (status !== "gone" && !NEXT[from].includes(status))
    throw new Error(`A nudge cannot go from ${from} to ${status}.`);
  if (why) explain(base, nudge, why);
  if (status === "gone" || nudge.outlet === "inbox") bulletins.changed();
  if (nudge.outlet === "inbox" && deliveryIn(base, nudge)) climbSoon(base);
  if (status === "gone") {
    store.nudges.delete(nudge.id ?? 0);
    return nudge as Nudge<Kind>;
  }
  const isSettled = status === "dismissed" || status === "delivered";
  return store.nudges.put(Object.assign({}, nudge, { status }, isSettled && { ...WORDLESS, updatedAt: clock.now() }));
}

/** Records a decision about a nudge, for `why`. */
export function explain({ bulletins, clock }: Base, nudge: Candidate, why: Why): void {
  const { project, conversation } = nudge.route;
  bulletins.decided({ at: clock.now(), rule: nudge.rule, project, conversation, ...why }, bodyOf(nudge), nudge.outlet);
}

export function clear(base: Base, nudge: Nudge, reason: string): void {
  transition(base, nudge, "gone", { outcome: "cleared", reason });
}

export function drop(base: Base, nudge: Nudge, reason: string, gate?: string): void {
  transition(base, nudge, "gone", { outcome: "dropped", reason, gate });
  // What never arrived does not count as said.
  base.store.ruleStates.rearm(nudge.rule, nudge.scope);
}

/** Removes dismissed nudges too, so that a problem which returns after a fix is raised again. */
export function withdraw(
  base: Base,
  { rule, scope, key, ...route }: Withdrawal,
  reason = "it no longer applies",
): void {
  const parts = Object.entries(route).filter(([, part]) => part !== undefined) as [keyof Route, string][];
  for (const nudge of base.store.nudges.unsent(rule, { conversation: route.conversation, key })) {
    const matches = (scope ?? nudge.scope) === nudge.scope && parts.every(([name, part]) => nudge.route[name] === part);
    if (matches) clear(base, nudge, reason);
  }
}

export function withNote(reason: string, note: string | undefined): string {
  return note ? `${reason} (${note})` : reason;
}
