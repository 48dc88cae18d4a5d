import { defineRule } from "../../core/rule.ts";
import { printable } from "../../core/text.ts";
import { gitCallsIn } from "./git-call.ts";
import { LOSSES } from "./losses.ts";

export const unsavedWork = defineRule({
  name: "unsaved_work",
  label: "Unsaved work",
  description: "Asks before a git command that would destroy uncommitted, stashed or unpushed work",
  on: "tool.requested",
  enabled: false,
  if: { command: Object.keys(LOSSES).map((name) => `git ${name}`) },
  verdict: "ask",
  timeout: "10s",
  async check({ event: { content }, git, cwd, explain }) {
    for (const call of gitCallsIn(content.call?.commands ?? [], git, cwd)) {
      const loss = Object.hasOwn(LOSSES, call.name) ? await LOSSES[call.name]?.(call) : undefined;
      if (loss) return { text: printable(`\`git ${call.name}\` would destroy ${loss}.`) };
    }
    return explain("nothing would be lost");
  },
});
