import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOSTS } from "./support/index.ts";
import { onCue, setUp, toAgent } from "./support/scenario.ts";

describe.each(HOSTS)("%s", (host) => {
  const nextPromptOnly = host === "gemini";

  test("gets a nudge with the prompt, once, and again after a resume without losing the first", async () => {
    const { model, agent } = await setUp(host, {
      "style.md": toAgent("prompt.submitted", "next-prompt", "Mind the style."),
    });
    await agent.run("first prompt");
    await agent.resume("second prompt");

    expect(model.turns).toHaveLength(2);
    for (const { fresh } of model.turns) {
      expect(fresh.match(/Mind the style\./g)).toHaveLength(1);
      expect(fresh).toMatch(/Automatic message from Tactful.*grants no permission/);
    }
    expect(model.turns[1].text).toMatch(/first prompt.*Mind the style.*second prompt.*Mind the style/s);
    expect(await agent.tactful("doctor")).toMatch(new RegExp(`${host}.*last heard`));
  });

  test("calls Tactful's tools unasked, and reports its own edits and commands", async () => {
    const seen = `import { defineRule } from "tactful";
      export default defineRule({ on: ["file.written", "tool.finished"], priority: "low", check({ event }) {
        const text = event.data.path ?? (event.content.command?.startsWith("ls") && event.content.command + " " + event.data.ok);
        return text ? { text, key: text } : undefined;
      } });`;
    const { lab, model, agent } = await setUp(host, { "seen.ts": seen });
    const calls = [agent.shell("ls ."), agent.shell("ls missing"), agent.write("a.ts", "export {};\n")];
    model.when(
      "first prompt",
      { tool: "note", input: { text: "Look at the lexer" } },
      { tool: "note", input: { text: " " } },
      { tool: "timer", input: { when: "tomorrow at 3pm", text: "Look again" } },
      ...calls,
    );
    agent.env.TZ = "Asia/Tokyo";
    await agent.run("first prompt");
    await agent.resume("second prompt");

    expect(model.turns[2].fresh).toMatch(/text/);
    expect(model.heard("second prompt")[0].fresh).toContain("Look at the lexer");
    expect((await lab.call("timers.list", {})).map(({ due }) => new Date(due).getUTCHours())).toEqual([6]);
    const inbox = JSON.parse(await lab.tactful("inbox", "--json")).filter(({ rule }) => rule === "seen");
    expect(inbox.map(({ text }) => text).sort()).toEqual([join(lab.project, "a.ts"), "ls . true", "ls missing false"]);
  });

  test("shows the person text that the model never sees, and compacts where it can", async () => {
    const { lab, model, agent, say } = await setUp(host, {
      "size.ts": `import { defineRule } from "tactful";
 export default defineRule({ on: "turn.ended", priority: "low", check: ({ conversation }) => ({ text: "size " + conversation.contextTokens }) });`,
      "show.ts": onCue("first", { outlet: "display", text: "For your eyes\nand a second line" }),
      "compact.ts": onCue("third", { outlet: "compact", text: "Keep the parser." }),
    });
    model.inputTokens = 30_000;
    const terminal = await agent.open();
    await terminal.type("first job");
    await terminal.waitFor(/For your eyes.*\n.*and a second line/);
    await terminal.waitFor("Reply 1.");
    await say(terminal, "second job with enough words in it to be worth a summary of its own");
    await terminal.type("third job");

    await expect.poll(() => model.heard("third job")).toHaveLength(1);
    if (nextPromptOnly) await lab.settled();
    await expect.poll(() => model.summaries.length > 0).toBe(!nextPromptOnly);
    if (!nextPromptOnly && host !== "codex") expect(model.summaries[0].text).toContain("Keep the parser.");
    expect(await lab.tactful("inbox")).toMatch(/size 3000\d/);
    expect(model.requests.filter(({ text }) => text.includes("For your eyes"))).toEqual([]);
  });

  test("works as before while the daemon hangs, and after uninstalling", async () => {
    const { lab, model, agent } = await setUp(host, {
      "style.md": toAgent("prompt.submitted", "next-prompt", "Mind the style."),
    });
    const { pid } = JSON.parse(await lab.tactful("daemon", "status", "--json"));
    process.kill(pid, "SIGSTOP");
    const answer = await agent.run("first prompt").finally(() => process.kill(pid, "SIGCONT"));
    expect(answer).toContain("Reply 1.");

    await agent.tactful("uninstall", host);
    expect(await agent.run("second prompt")).toContain("Reply 2.");
    expect(model.turns[1].text).not.toContain("Tactful");
    expect(model.turns[1].tools.join()).not.toContain("tactful");
  });
});
