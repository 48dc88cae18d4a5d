import { DAY } from "../../core/duration.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import type { BranchSnapshot } from "./snapshot.ts";

interface Claim {
  root: string;
  head: string;
  until: number;
}

/** By the repository's common dir: which work tree speaks of each matter that several share. */
export const claims = defineTable<Claim>("git_claims", { lifetime: 7 * DAY });

/**
 * Whether this work tree is the one to speak. The first to ask keeps a matter until it moves on, is removed, or stops
 * being checked for `lease` milliseconds. Ask after a check's last `await`, so that the claim commits before another's.
 */
export function speaksFor(context: RuleContext, snapshot: BranchSnapshot, matter: string, lease: number): boolean {
  const rows = context.table(claims, snapshot.commonDir);
  const { root, head } = snapshot.checkout;
  const claim = rows.get(matter);
  const isTaken =
    claim !== undefined &&
    claim.root !== root &&
    claim.until > context.now &&
    snapshot.checkouts.some((other) => other.root === claim.root && other.head === claim.head);
  if (isTaken) context.explain(`the work tree at ${claim.root} already says so`);
  else rows.put(matter, { root, head, until: context.now + lease });
  return !isTaken;
}
