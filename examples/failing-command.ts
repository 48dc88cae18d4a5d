import { createHash } from "node:crypto";
import { defineRule } from "tactful";

const TRIES = 3;

export default defineRule({
  description: "An agent has run one command three times, and it has failed each time.",
  on: "tool.finished",
  scope: "conversation",
  check({ event, state, clear }) {
    const { command } = event.content;
    if (!command) return;
    // State is stored, and a command line can hold a secret. An excerpt is removed after a week.
    const key = createHash("sha256").update(command).digest("hex").slice(0, 16);
    const { [key]: earlier = 0, ...others } = (state.failures ?? {}) as Record<string, number>;
    const failures = event.data.ok ? 0 : earlier + 1;
    state.failures = { ...Object.fromEntries(Object.entries(others).slice(-50)), ...(failures && { [key]: failures }) };

    if (event.data.ok && earlier >= TRIES) clear(key);
    if (failures !== TRIES) return;
    return {
      key,
      text: `The agent may be stuck. This has failed ${TRIES} times in a row:`,
      excerpt: command.slice(0, 200),
    };
  },
});
