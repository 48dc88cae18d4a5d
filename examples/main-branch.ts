import { defineRule } from "tactful";

export default defineRule({
  description: "An agent is writing files on the main branch.",
  on: "file.written",
  cooldown: "2h",
  async check({ event, git, root }) {
    if (!event.conversation) return;
    const branch = await git.branch();
    if (branch !== "main" && branch !== "master") return;
    const name = `agent/${new Date(event.at).toISOString().slice(0, 16).replace(/\D/g, "")}`;
    return {
      text: `An agent is writing files on ${branch}.`,
      // Dismissed once, it stays quiet for the rest of that conversation.
      evidence: event.conversation,
      actions: [{ id: "branch", label: `Move the work to ${name}`, argv: ["git", "switch", "-c", name], cwd: root }],
    };
  },
});
