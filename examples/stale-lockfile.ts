import { defineRule } from "tactful";

const INSTALL = /\b(npm|pnpm|yarn|bun) +(install|i|add|remove|uninstall|update)\b/;

export default defineRule({
  description: "The agent edited package.json, and is about to stop without having run an install.",
  on: ["file.written", "tool.finished", "turn.ended"],
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  check({ event, state }) {
    if (event.kind === "file.written" && event.data.path.endsWith("/package.json")) state.edited = true;
    if (event.kind === "tool.finished" && event.data.ok && INSTALL.test(event.content.command ?? ""))
      state.edited = false;
    if (event.kind !== "turn.ended" || event.data.outcome !== "completed" || !state.edited) return;
    state.edited = false;
    return {
      text: "You edited package.json. If its dependencies changed, run the install so that the lockfile matches.",
    };
  },
});
