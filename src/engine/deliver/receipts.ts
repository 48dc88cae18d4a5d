// What becomes of a conversation's nudges other than being handed over. All of it runs within a `write`.

import type { LedgerStep } from "../../core/ledger/index.ts";
import type { Message, Nudge, Order } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Base, Unit } from "../base.ts";
import { drop, transition } from "../decide/transition.ts";

export function confirm(base: Base, unit: Unit, nudge: Nudge<Message | Order>, reason = "the agent received it"): void {
  transition(base, nudge, "delivered", { outcome: "delivered", reason });
  unit.emit(
    { kind: "nudge.delivered", data: { rule: nudge.rule, key: nudge.key } },
    { ...nudge.route, origin: "nudge" },
  );
}

/** Settles a message that was handed over and never confirmed, as its policy says. */
export function release(base: Base, message: Nudge<Message>): void {
  if (policyOf(message).unconfirmed === "resend") {
    const reason = "it was never confirmed, so it will be sent again";
    transition(base, { ...message, handover: undefined }, "queued", { outcome: "queued", reason });
  } else {
    const reason = "it was never confirmed, and is sent at most once";
    transition(base, message, "delivered", { outcome: "dropped", reason });
  }
}

/** Settles what a report says of the nudges that were handed over, and of those that wait. */
export function settle(base: Base, unit: Unit, { conversation, events, interrupted, received }: LedgerStep): void {
  const { nudges } = base.store;
  const [compacted, ended] = ["context.compacted", "conversation.ended"].map((kind) =>
    events.some((event) => event.kind === kind),
  );
  for (const message of interrupted || received || ended ? nudges.withStatus("handed", conversation.id) : []) {
    if (received && !interrupted) confirm(base, unit, message);
    else release(base, message);
  }
  for (const nudge of interrupted || compacted || ended ? nudges.withStatus("queued", conversation.id) : []) {
    if (interrupted && !nudge.survivesInterrupt) drop(base, nudge, "the turn was interrupted", "interrupted");
    else if (compacted && nudge.outlet === "compact") drop(base, nudge, "the host has compacted already");
    else if (ended) orphan(base, nudge);
  }
}

/** A message waits for a resume, unless it has a text for the person, which goes to the inbox. */
function orphan(base: Base, nudge: Nudge<Message | Order>): void {
  const text = nudge.outlet === "message" ? nudge.inboxText : undefined;
  if (nudge.outlet === "message" && text === undefined) return;
  drop(base, nudge, "its conversation has ended");
  const excerpt = nudge.excerpt && maskSecrets(nudge.excerpt);
  if (text !== undefined)
    transition(base, { ...nudge, outlet: "inbox", text, excerpt, actions: [], status: undefined }, "held");
}
