import { describe, expect, test } from "vitest";
import { HOSTS } from "./support/index.ts";
import { setUp, toAgent } from "./support/scenario.ts";

describe.each(HOSTS)("%s", (host) => {
  const nextPromptOnly = host === "gemini";

  test("is continued once, never after Esc, and again after the next prompt", async () => {
    const { lab, model, agent, say } = await setUp(host, {
      "tests.md": toAgent("turn.ended", "continue", "Say which tests you ran."),
    });
    const terminal = await agent.open();
    model.when("long job", { slow: true });
    await terminal.type("long job");
    await terminal.waitFor("Working on it");
    await agent.interrupt(terminal);
    await lab.settled();
    expect(model.turns).toHaveLength(1);

    await terminal.type("short job");
    await expect.poll(() => model.heard("short job")).toHaveLength(1);
    expect(model.heard("short job")[0].text).not.toContain("which tests");
    if (nextPromptOnly) {
      await lab.settled();
      expect(await lab.tactful("why", "tests")).toMatch(/next prompt/);
      await say(terminal, "third job");
    }
    await expect.poll(() => model.heard("Say which tests you ran.")).toHaveLength(1);
    await lab.settled();
    expect(model.turns).toHaveLength(3);
  });

  test("is woken when idle, but not after Esc until the person speaks", async () => {
    const { lab, model, agent, conversations, say } = await setUp(host);
    const terminal = await agent.open();
    await say(terminal, "first job");
    await expect.poll(conversations).toMatchObject([{ host, state: "idle", tmux: { pane: terminal.pane } }]);
    await lab.tactful("remind", "--agent", "1s", "Check the build");
    // This also shows that the barrier outlasts a wake, so that the absence of one means something below.
    await lab.settled();
    expect(model.turns).toHaveLength(nextPromptOnly ? 1 : 2);
    if (nextPromptOnly) await say(terminal, "second job");
    await expect.poll(() => model.heard("Check the build")).toHaveLength(1);
    await terminal.waitFor(nextPromptOnly ? "Answered second" : "Reply 2.");

    model.when("long job", { slow: true });
    await terminal.type("long job");
    await terminal.waitFor("Working on it");
    await agent.interrupt(terminal);
    await lab.tactful("remind", "--agent", "1s", "Check the deploy");
    await lab.settled();
    expect(model.turns).toHaveLength(3);
    await terminal.type("last job");
    await expect.poll(() => model.heard("Check the deploy")).toHaveLength(1);
  });
});
