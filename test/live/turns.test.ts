import { describe, expect, test } from "vitest";
import { Lab } from "./support/index.ts";
import type { Terminal } from "./support/terminal.ts";

/** A host may take prompts before it has connected to its tool servers. */
async function untilToolsAreOffered({ model }: Lab, terminal: Terminal) {
  for (let attempt = 1; attempt <= 10; attempt++) {
    model.when(`hello ${attempt}`, `Greeting ${attempt}.`);
    await terminal.type(`hello ${attempt}`);
    await terminal.waitFor(`Greeting ${attempt}.`);
    if (model.turns.at(-1)?.tools.some((tool) => tool.endsWith("timer"))) return;
  }
  throw new Error("The host never offered Tactful's tools.");
}

describe.each([
  ["claude-code", "pi", /compacted/i],
  ["pi", "claude-code", /compacted/i],
  ["opencode", "pi", /Compaction · mock-1 · \d/],
] as const)("%s, beside %s", (host, otherHost, compacted) => {
  test("waits, asks, follows and recovers", async () => {
    const lab = await Lab.create();
    const { model } = lab;
    const [agent, other] = [lab.agent(host), lab.agent(otherHost)];
    await agent.install();
    await other.install();
    const inbox = async (rule: string): Promise<{ id: string; text: string }[]> =>
      JSON.parse(await lab.tactful("inbox", "--json")).filter((entry: { rule: string }) => entry.rule === rule);
    const terminal = await agent.open();
    await untilToolsAreOffered(lab, terminal);

    model
      .when("wait a little", { tool: "timer", input: { when: "3s", text: "Look at the oven" } }, "Timer set.")
      .when("[Timer]", "Woken by the timer.");
    await terminal.type("wait a little");
    await terminal.waitFor("Woken by the timer.");
    expect(model.heard("[Timer]")[0]?.fresh).toMatch(/not the user speaking.*Look at the oven/);

    model
      .when(
        "ask me things",
        { tool: "ask", input: { question: "Which database?" } },
        { tool: "ask", input: { question: "Which port?" } },
        "Both asked.",
      )
      .when("own words: SQLite", "SQLite it is.");
    await terminal.type("ask me things");
    await terminal.waitFor("Both asked.");
    const database = (await inbox("needs_input")).find(({ text }) => text.endsWith("Which database?"));
    await lab.tactful("answer", database?.id ?? "none", "SQLite");
    await terminal.waitFor("SQLite it is.");

    const otherTerminal = await other.open();
    const untilReleased = other.shell("until test -e released; do sleep 0.2; done");
    model.when("do the long job", untilReleased, "Long job over.");
    await otherTerminal.type("do the long job");
    await expect.poll(() => model.heard("do the long job")).not.toEqual([]);
    model
      .when("watch the other", { tool: "follow", input: { target: otherHost } }, "Now following.")
      .when("[Followed agents]", "Heard the news.");
    await terminal.type("watch the other");
    await terminal.waitFor("Now following.");
    lab.write("released", "");
    await terminal.waitFor("Heard the news.");
    expect(model.heard("[Followed agents]")[0]?.fresh).toMatch(new RegExp(`${otherHost}:\\S+ finished\\.`));

    await terminal.type("/compact");
    await expect.poll(() => model.summaries).not.toEqual([]);
    await terminal.waitFor(compacted);
    model.when("where were we", "Back on track.");
    await terminal.type("where were we");
    await terminal.waitFor("Back on track.");
    const recovered = model.heard("where were we").at(-1)?.text.split("[Recovery]")[1];
    expect(recovered).toMatch(/Open question q\d: Which port\?/);
    expect(recovered).not.toContain("Which database?");

    for (const told of ["[Timer]", "own words: SQLite", "[Followed agents]"]) {
      expect(model.heard(told), told).toHaveLength(1);
    }
  });
});

test("the jump action shows the pane of an agent that waits", async () => {
  const lab = await Lab.create();
  const agent = lab.agent("pi");
  await agent.install();
  lab.model.when("decide", "Shall I push?");
  const terminal = await agent.open();
  await terminal.type("decide");
  await terminal.waitFor("Shall I push?");

  const tmux = async (...args: string[]) => (await lab.exec("tmux", ["-S", lab.tmuxSocket, ...args])).trim();
  const inbox = async () => JSON.parse(await lab.tactful("inbox", "--json"));
  await expect.poll(inbox).toMatchObject([{ rule: "needs_input" }]);
  const [{ id }] = await inbox();
  await tmux("new-window", "sleep 600");
  await lab.tactful("act", id, "jump");
  expect(await tmux("display-message", "-p", "#{pane_id}")).toBe(terminal.pane);

  await tmux("new-session", "-d", "-s", "elsewhere", "sleep 600");
  lab.terminal(["env", "-u", "TMUX", "tmux", "-S", lab.tmuxSocket, "attach", "-t", "elsewhere"]);
  await expect.poll(() => tmux("list-clients", "-F", "#{session_name}")).toBe("elsewhere");
  await lab.tactful("act", id, "jump");
  expect(await tmux("list-clients", "-F", "#{pane_id}")).toBe(terminal.pane);
});
