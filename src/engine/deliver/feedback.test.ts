import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { ruleOf, TO_AGENT } from "../../rules/markdown.test-support.ts";
import { createTimeline } from "../../testing/index.ts";

const NOTE = { name: "lint", on: "file.written", to: "agent", on_interrupt: "skip", mid_turn: true };
const EDIT = { files: ["a.ts"] };

async function scene(options) {
  const timeline = createTimeline(options);
  onTestFinished(() => timeline.close());
  const agent = timeline.agent();
  await agent.prompt();
  return { timeline, agent, moments: () => agent.deliveries.map(({ to }) => to) };
}

describe("a mid-turn note", () => {
  it.each([
    ["the rule", { ...NOTE, check: async () => ({ text: "Mend it." }) }],
    ["the finding", { ...NOTE, mid_turn: undefined, check: async () => ({ text: "Mend it.", midTurn: true }) }],
  ])("comes with the result of its call when %s says so", async (_, rule) => {
    const { agent } = await scene({ rules: [rule] });
    await agent.tool("Edit", EDIT);
    expect(agent.messages).toEqual([expect.stringContaining("Mend it.")]);
  });

  it("is not said to wait for a prompt", async () => {
    const { timeline, agent } = await scene({ rules: [{ ...NOTE, check: () => ({ text: "x" }) }] });
    await agent.tool("Edit", EDIT);
    expect(timeline.why("lint").find(({ outcome }) => outcome === "queued").reason).toMatch(/running turn/);
  });

  it("comes in a turn that Tactful began", async () => {
    const again = ruleOf("on: turn.ended\nto: agent\non_interrupt: skip\nmoment: continue", "Go on.");
    const { agent, moments } = await scene({ compiled: [again], rules: [{ ...NOTE, check: () => ({ text: "x" }) }] });
    await agent.stop();
    await agent.tool("Edit", EDIT);
    expect(moments()).toEqual(["stop", "tool.finished"]);
  });

  it("comes from a shell rule for each file, whose name is never run", async () => {
    const project = realpathSync(mkdtempSync(join(tmpdir(), "feedback-")));
    onTestFinished(() => rmSync(project, { recursive: true }));
    const files = ["a b.ts", "'\"$(touch ran)\"'.ts", "clean.ts"];
    for (const file of [...files, "package.json"])
      writeFileSync(join(project, file), file === "clean.ts" ? "" : "TODO");
    const run = `run: grep -q TODO {{path}} && grep -q TODO "{{path}}" && grep -c TODO './{{path}}'`;
    const { agent } = await scene({
      project,
      compiled: [ruleOf(`on: file.written\n${run}\n${TO_AGENT}`, "{{path}}: {{output}}")],
    });
    await agent.tool("Edit", { files });
    expect(agent.messages[0].match(/(?<=\[mine\] ).*/g)).toEqual([`${files[0]}: 1`, `${files[1]}: 1`]);
    expect(existsSync(join(project, "ran"))).toBe(false);
  });

  it("has tokens of its own, and a bound", async () => {
    const reminder = ruleOf("on: turn.ended\nto: agent\non_interrupt: skip\nmoment: continue", "Go on.");
    const rule = { ...NOTE, check: () => ({ text: "word ".repeat(800) }) };
    const { agent, moments } = await scene({ compiled: [reminder], rules: [rule] });
    for (let edits = 0; edits < 12; edits++) await agent.tool("Edit", EDIT);
    await agent.stop();
    expect(moments()).toEqual([...Array(7).fill("tool.finished"), "stop"]);
  });
});

it("tells a host with a short deadline that the result is held, and then gives it the note", async () => {
  const check = () => new Promise((done) => timeline.clock.after(2000, () => done({ text: "Mend it." })));
  const { timeline, agent } = await scene({ rules: [{ ...NOTE, check }], patience: 20 });
  const { agents } = timeline.engine;
  const signal = { type: "tool.finished", tool: "Edit", call: "c1", ok: true, takesContext: true, ...EDIT };
  const report = { host: "scripted", session: "session-1", turn: "turn-1", signal };
  const answered = agents.report(report, { deadline: timeline.clock.now() + 800 });
  await timeline.advance(700);
  expect([await answered, await agents.takeHeld(agent.id, "c1")]).toEqual([{ held: true }, { held: true }]);
  await timeline.advance(1400);
  expect(await agents.takeHeld(agent.id, "c2")).toEqual({});
  expect((await agents.takeHeld(agent.id, "c1")).message).toContain("Mend it.");
});

describe("a note that outlasts the hold", () => {
  /** Its first run takes eight seconds, and later ones no time. */
  async function late() {
    const linter = { finds: true, takes: 8000 };
    const check = async () => {
      const { finds, takes } = linter;
      linter.takes = 0;
      if (takes > 0) await new Promise((done) => played.timeline.clock.after(takes, done));
      return finds && { text: "Mend it." };
    };
    const played = await scene({ rules: [{ ...NOTE, check }], patience: 20 });
    const { timeline, agent } = played;
    const start = timeline.clock.now();
    const signal = { type: "tool.finished", tool: "Edit", ok: true, takesContext: true, ...EDIT };
    const answered = timeline.engine.agents.report({ host: "scripted", session: "session-1", turn: "turn-1", signal });
    let heldFor = 0;
    void answered.then(() => {
      heldFor = timeline.clock.now() - start;
    });
    await timeline.advance("5s");
    expect([await answered, heldFor]).toEqual([{}, 5000]);
    await timeline.advance("3s");
    return { ...played, agent, linter };
  }

  it("comes with a later result, if a recheck finds it again", async () => {
    const { agent, moments } = await late();
    await agent.tool("Read");
    expect(moments()).toEqual(["tool.finished"]);
  });

  it("comes before the agent stops", async () => {
    const { agent } = await late();
    expect((await agent.stop()).message).toContain("Mend it.");
  });

  it("is dropped when the fault has been mended", async () => {
    const { agent, linter, moments } = await late();
    linter.finds = false;
    await agent.stop();
    await agent.prompt();
    expect(moments()).toEqual([]);
  });

  it("never goes with the next prompt", async () => {
    const { timeline, agent, moments } = await late();
    await agent.stop("Shall I delete the old table, or keep it?");
    await agent.prompt();
    expect(moments()).toEqual([]);
    expect(timeline.why("lint")[0].reason).toBe("the turn that it was about is over");
  });
});
