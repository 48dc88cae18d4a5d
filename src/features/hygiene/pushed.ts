import { DAY } from "../../core/duration.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineTable, type Rows } from "../../core/table.ts";
import type { Snapshot } from "./snapshot.ts";

interface Pushed {
  /** The branch's commit when the remote was last seen to have all of it. */
  whole?: string | undefined;
}

/**
 * By the repository's common dir and a branch's name: those that were seen on a remote. Once a branch is pruned, git
 * keeps no trace of what was pushed.
 */
export const pushedBranches = defineTable<Pushed>("git_pushed", { lifetime: 90 * DAY });

export function pushedIn(context: RuleContext, { commonDir }: Snapshot): Rows<Pushed> {
  return context.table(pushedBranches, commonDir);
}
