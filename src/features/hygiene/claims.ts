import { join } from "node:path";
import { DAY } from "../../core/duration.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import type { BranchSnapshot, Snapshot } from "./snapshot.ts";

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

/** By the repository's common dir: the work tree that has spoken of each matter that is said only once. */
export const firstSpeakers = defineTable<{ root: string }>("git_first_speakers", { lifetime: 365 * DAY });

/**
 * As `speaksFor`, for what is said once. Linked work trees come and go, so none repeats another. The main one, which
 * lasts, always takes the matter over.
 */
export function isFirstToSay(context: RuleContext, { root, commonDir }: Snapshot, matter: string): boolean {
  const rows = context.table(firstSpeakers, commonDir);
  const first = rows.get(matter)?.root ?? root;
  const isMine = first === root || commonDir === join(root, ".git");
  if (isMine) rows.put(matter, { root });
  else context.explain(`the work tree at ${first} has said so`);
  return isMine;
}
