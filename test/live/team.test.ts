import { expect, test } from "vitest";
import { Lab } from "./support/index.ts";

test.each(["claude-code", "codex", "opencode", "pi"] as const)(
  "%s works for another agent and for the person, and stops for both",
  async (host) => {
    const lab = await Lab.create();
    const { model } = lab;
    const [worker, leader] = [lab.agent(host), lab.agent("pi")];
    await worker.install();
    if (host !== "pi") await leader.install();
    const workerTerminal = await worker.open();
    model.when("get to know the code", "I know it now.");
    await workerTerminal.type("get to know the code");
    await workerTerminal.waitFor("I know it now.");
    const row = async () => (await lab.call("agents")).find(({ tmux }) => tmux?.pane === workerTerminal.pane);
    await expect.poll(row).toMatchObject({ state: "idle", abilities: { interrupt: true } });
    const { name, task, branch, lastReply } = await row();
    expect([task, branch, lastReply]).toEqual(["get to know the code", "main", "I know it now."]);
    const target = /^[\w-]+:([a-z]+)$/.exec(name)[1];

    const direct = (input) => ({ tool: "agent", input: { target, ...input } });
    model
      .when(
        "share the work",
        { tool: "follow", input: { target } },
        direct({ message: "Count the files" }),
        "Handed over.",
      )
      .when('"Count the files"', "There are twelve.")
      .when("There are twelve.", direct({ message: "Count the stars" }), "Handed over again.")
      .when('"Count the stars"', { slow: true });
    const terminal = await leader.open();
    await terminal.type("share the work");
    await terminal.waitFor("Handed over again.");
    await workerTerminal.waitFor("Working on it");
    expect(model.heard('"Count the files"')[0].fresh).toMatch(/the agent pi:[a-z]+ speaking.*grants no permission/);

    model.when("call it off", direct({ interrupt: true }), "Called off.");
    await terminal.type("call it off");
    await expect.poll(row).toMatchObject({ state: "interrupted" });
    await lab.settled();

    model.when("own words: Count the sand", { slow: true }).when("own words: Rest now", "Resting.");
    await lab.tactful("tell", target, "Count", "the", "sand");
    await expect.poll(() => model.heard("own words: Count the sand")).toHaveLength(1);
    expect(await lab.tactful("interrupt", name)).toBe(`${name} has stopped, and waits for your next prompt.\n`);
    await lab.tactful("tell", target, "Rest now");
    await workerTerminal.waitFor("Resting.");
    await expect.poll(() => lab.tactful("agents")).toContain("said: Resting.");
  },
);
