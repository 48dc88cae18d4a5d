import { SECOND } from "../../core/duration.ts";
import { judge } from "../../core/gates/index.ts";
import type { Rung } from "../../core/ladder.ts";
import type { Notice, Nudge } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import { defineTable } from "../../core/table.ts";
import type { Base } from "../base.ts";
import { situationOf } from "../decide/situation.ts";

type Slot = Pick<Notice, "rule" | "scope" | "outlet" | "key">;

/** An entry that passed every gate, on its way to the person. */
export interface Delivery {
  /** The entry's id at the start. A standing one gets another with new evidence. */
  id: number;
  slot: Slot;
  since: number;
  /** Where it is due now. */
  rungs: Rung[];
  /** The channels that have had it. */
  tried: string[];
  /** When it had its one interruption at the desk, or turned out to need none. */
  metAt?: number;
  /** When it was pushed, until a digest has named it. */
  missedAt?: number;
  wasWatched?: boolean;
}

export const CLIMB = "engine.climb";
/** Entries that come this close together are looked at together. */
const GATHER_FOR = 50;

const table = defineTable<Delivery>("engine.deliveries");
const keyOf = ({ rule, scope, key }: Slot): string => JSON.stringify([rule, scope, key]);

export function deliveries({ store }: Base): Delivery[] {
  return store.rows.entries(table, "").map(([, delivery]) => delivery);
}

export function deliveryIn({ store }: Base, slot: Slot): Delivery | undefined {
  return store.rows.get(table, "", keyOf(slot));
}

/** Changes a delivery or, given nothing, ends it. One that has been replaced meanwhile is left alone. */
export function amend(base: Base, { id, slot }: Delivery, change?: (current: Delivery) => Partial<Delivery>): void {
  const current = deliveryIn(base, slot);
  if (current?.id === id) base.store.rows.put(table, "", keyOf(slot), change && { ...current, ...change(current) }, 0);
}

export function startDelivery(base: Base, { id, rule, scope, outlet, key, seen }: Nudge<Notice>): void {
  if (!base.outreach) return;
  const [slot, since] = [{ rule, scope, outlet, key }, base.clock.now()];
  base.store.rows.put(
    table,
    "",
    keyOf(slot),
    { id, slot, since, rungs: [], tried: [], ...(seen && { metAt: since }) },
    0,
  );
  climbSoon(base);
}

export function climbSoon({ store, clock, bulletins }: Base): void {
  // Each call puts off the job of this id. Ids alternate by the second, so a stream of calls cannot do so for ever.
  const id = `${CLIMB}.${Math.floor(clock.now() / SECOND) % 2}`;
  store.jobs.put({ id, kind: CLIMB, lane: CLIMB, at: clock.now() + GATHER_FOR, data: null });
  bulletins.changed();
}

/** A delivery's entry, unless that is settled, replaced or stale. */
export function noticeOf({ store, clock }: Base, { id, slot }: Delivery): Nudge<Notice> | undefined {
  const notice = store.nudges.inSlot(slot);
  if (notice?.outlet !== "inbox" || notice.status !== "open") return undefined;
  return (notice.expires ?? Infinity) > clock.now() && (notice.id === id || policyOf(notice).stands)
    ? notice
    : undefined;
}

/** Why an entry may not interrupt as things stand: focus mode or a snooze may have begun since it met the gates. */
export function whyQuiet(base: Base, notice: Nudge<Notice>): string | undefined {
  const now = base.clock.now();
  if ((notice.snoozedUntil ?? 0) > now) return "you snoozed it";
  const ruling = judge(notice, situationOf(base, notice.rule, { project: notice.route.project }, now), now);
  return ruling.type === "pass" ? ruling.quietly : ruling.reason;
}
