import { describe, expect, test } from "vitest";
import { setUp } from "./support/scenario.ts";

// One host for each way in: a mod, command hooks, and an extension on Node.
describe.each(["claude-code", "codex", "pi"])("%s", (host) => {
  test("is woken after a restart, but not after an Esc while the daemon was stopped", async () => {
    const { lab, model, agent, conversations, say } = await setUp(host);
    const terminal = await agent.open();
    await say(terminal, "first job");
    await expect.poll(conversations).toMatchObject([{ state: "idle", abilities: { wake: true } }]);
    await lab.tactful("daemon", "stop");
    await lab.tactful("remind", "--agent", "1s", "Check the build");
    await terminal.waitFor("Reply 2.");
    await lab.settled();

    await lab.tactful("daemon", "stop");
    model.when("long job", { slow: true });
    await terminal.type("long job");
    await terminal.waitFor("Working on it");
    await agent.interrupt(terminal);
    await lab.tactful("remind", "--agent", "1s", "Check the deploy");
    await expect.poll(() => lab.tactful("why", "timer")).toContain("the agent was interrupted");
    await lab.settled();
    expect(model.turns).toHaveLength(3);
    expect(await conversations()).toMatchObject([{ state: "interrupted", prompts: 2 }]);
  });
});
