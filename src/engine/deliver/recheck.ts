import type { Message, Nudge, Order } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import type { Check, Checks } from "../checks/checks.ts";
import { clear, transition } from "../decide/transition.ts";

interface Recheck {
  check: Check;
  /** Asked once the check is over, since a message may have gone meanwhile. */
  waiting(): Nudge<Message | Order>[];
  /** Called within the write, for each that still holds. It gives what else changes in it. */
  renew?(now: number): Partial<Pick<Nudge<Message>, "checkedAt" | "updatedAt" | "midTurn">>;
}

/** Runs a check again. Its waiting messages take the new words, or are cleared if it no longer finds them. */
export async function recheck(base: Base, checks: Checks, { check, waiting, renew }: Recheck): Promise<void> {
  const { findings } = await checks.run({ ...check, cause: "recheck" });
  base.write(({ now }) => {
    for (const nudge of waiting()) {
      if (nudge.outlet !== "message") continue;
      const found = findings.find(({ key = "" }) => key === nudge.key);
      if (found) transition(base, { ...nudge, text: found.text, excerpt: found.excerpt, ...renew?.(now) }, "queued");
      else clear(base, nudge, "it came late, and a recheck did not find it again");
    }
  });
}
