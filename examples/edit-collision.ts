import { relative } from "node:path";
import { defineRule } from "tactful";

const WITHIN = 10 * 60_000;

type Writes = Record<string, { by: string; at: number }>;

export default defineRule({
  description: "Two agents wrote to one file within ten minutes.",
  on: "file.written",
  priority: "high",
  check({ event, state, now, root }) {
    const { conversation, data } = event;
    if (!conversation) return;
    // State has a size limit, so old writes are forgotten.
    const recent = Object.entries((state.writes ?? {}) as Writes).filter(([, { at }]) => now - at < WITHIN);
    const writes: Writes = Object.fromEntries(recent.slice(-500));
    const last = writes[data.path];
    state.writes = { ...writes, [data.path]: { by: conversation, at: now } };
    if (!last || last.by === conversation) return;

    const agents = [last.by, conversation].sort();
    const hosts = agents.map((id) => id.split(":")[0]).join(" and ");
    return {
      key: data.path,
      evidence: agents,
      text: `Two agents (${hosts}) are editing ${relative(root, data.path)}.`,
    };
  },
});
