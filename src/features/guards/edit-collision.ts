import { nameOf } from "../../core/conversation.ts";
import { formatRelative, isWithin, MINUTE } from "../../core/duration.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { printable } from "../../core/text.ts";
import { realPath } from "../../system/projects.ts";

const RECENT = 10 * MINUTE;
const MOST_FILES = 200;
const MOST_NAMED = 5;

/** By real path. */
export const lastEdits = defineTable<{ by: string; at: number }>("guards.last_edits", { lifetime: RECENT });

export const editCollision = defineRule({
  name: "edit_collision",
  label: "Edit collision",
  description: "Tells an agent that another live one has just changed the file that it edits",
  on: "tool.finished",
  enabled: false,
  if: { tool: ["edit", "shell"] },
  to: "agent",
  on_interrupt: "skip",
  mid_turn: true,
  check({ event: { data, content }, conversation, findConversation, table, root, now }) {
    const { kind, commands = [], writes = [] } = content.call ?? {};
    if (!conversation || (kind === "shell" && !data.ok)) return;
    const folders = commands.filter(({ program }) => program === "mkdir").flatMap((command) => command.writes);
    // Two agents may well send their output to one place outside the project.
    const files = writes.filter((path) => kind === "edit" || (path.startsWith(`${root}/`) && !folders.includes(path)));
    const edits = table(lastEdits);
    const lines = files.slice(0, MOST_FILES).flatMap((file) => {
      const path = realPath(file);
      const last = edits.get(path);
      // An edit that failed changed nothing, and may have failed for this very reason.
      if (data.ok) edits.put(path, { by: conversation.id, at: now });
      const other = last && last.by !== conversation.id && isWithin(last.at, RECENT, now) && findConversation(last.by);
      if (!other || other.endedAt !== undefined) return [];
      const shown = printable(path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path);
      return `Another agent, ${nameOf(other)}, changed ${shown} ${formatRelative(last.at, now)}.`;
    });
    if (lines.length === 0) return;
    return { text: `${lines.slice(0, MOST_NAMED).join(" ")} Read it again, and keep that agent's changes.` };
  },
});
