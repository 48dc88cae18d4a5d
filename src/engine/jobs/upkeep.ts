import { DAY } from "../../core/duration.ts";
import type { Notice } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import { EXCERPT_LIFETIME } from "../../store/rows.ts";
import type { Base } from "../base.ts";
import { clear, transition } from "../decide/transition.ts";
import { releaseHeld } from "../deliver/inbox.ts";

const HISTORY_LIFETIME = 7 * DAY;
const CONVERSATION_LIFETIME = 30 * DAY;

export const SNOOZE_END = "engine.snooze_end";

/** Clears the entries that nothing would keep true, and sends those whose snooze is over through the gates again. */
export function keepInboxTrue(base: Base): void {
  const { store, clock, write } = base;
  const open = store.nudges
    .withStatus("open")
    .map((notice) => ({ notice, reason: reasonToClear(base, notice, clock.now()) }));
  write(({ now }) => {
    for (const { notice, reason } of open) {
      if (reason) clear(base, notice, reason);
      else if ((notice.snoozedUntil ?? Infinity) <= now)
        transition(base, { ...notice, snoozedUntil: undefined, announced: false }, "held");
    }
    releaseHeld(base, now);
    store.ruleStates.flush();
  });
}

function reasonToClear({ machine, registry, controls }: Base, notice: Notice, now: number): string | undefined {
  const { expires = Infinity, route, file } = notice;
  if (expires <= now) return "it went stale";
  if (!policyOf(notice).stands) return undefined;
  if (route.project !== undefined && !machine.exists(route.project)) return "its project is gone";
  if (file !== undefined && !machine.exists(file)) return "its rule is gone";
  // Until a project's own config has been read, a rule that it enables would look disabled.
  if (machine.prepare(route.project)) return undefined;
  const rule = registry.find(route.project, notice.rule);
  return rule && (!controls.isEnabled(rule) || rule.priority === "none") ? "its rule was turned off" : undefined;
}

/** Keeps the store within its retention. */
export function prune({ store, write }: Base): void {
  write(({ now }) => {
    store.events.deleteBefore(now - HISTORY_LIFETIME);
    store.history.prune(now - HISTORY_LIFETIME);
    store.nudges.deleteSettledBefore(now - HISTORY_LIFETIME);
    store.nudges.removeExcerptsBefore(now - EXCERPT_LIFETIME);
    store.rows.deleteExpired(now);
    store.conversations.deleteEndedBefore(now - CONVERSATION_LIFETIME);
    store.ruleStates.deleteOfUnknownConversations();
  });
  store.db.scrub();
}
