import { describe, expect, test } from "vitest";
import type { ScriptedAgent } from "../../testing/index.ts";
import { stage } from "./stage.test-support.ts";

async function leaveThingsOpen(agent: ScriptedAgent) {
  await agent.call("ask", { question: "Which port?" });
  await agent.call("timer", { when: "1h", text: "Check the build" });
  await agent.call("note", { text: "Remove the flag" });
}

const EVERYTHING = "Open question q1: Which port?\nTimer t1 due in 1h: Check the build\nYour note: Remove the flag";

describe("recovery", () => {
  test("says everything once after a compaction, and nothing twice", async () => {
    const { timeline, agent } = await stage();
    await leaveThingsOpen(agent);
    await agent.stop();
    await agent.compact();
    await agent.report({ type: "started", source: "compact" });
    await timeline.restart();
    expect(agent.messages).toEqual([]);

    const { message } = await agent.prompt();
    expect(message).toContain(`[Recovery] Your context was compacted. From before that:\n${EVERYTHING}`);
    expect(message).not.toMatch(/Needs input|Note to self/);
    await agent.stop();
    const later = await agent.prompt();
    expect(later.message).toContain("[Needs input]");
    expect(later.message).not.toMatch(/Recovery|Remove the flag/);
  });

  test.each(["seen", "revealed by the resume"])(
    "speaks after a crash that is %s, with that turn's notes",
    async (how) => {
      const { agent } = await stage();
      await leaveThingsOpen(agent);
      if (how === "seen") await agent.end({ crashed: true });
      await agent.report({ type: "started", source: "resume" });
      expect((await agent.prompt()).message).toContain(`ended unexpectedly. From before that:\n${EVERYTHING}`);
    },
  );

  test("speaks after an interrupted turn, without that turn's notes", async () => {
    const { agent } = await stage();
    await leaveThingsOpen(agent);
    await agent.compact();
    await agent.interrupt();
    const { message } = await agent.prompt();
    expect(message).toContain("Open question q1");
    expect(message).not.toContain("Remove the flag");
  });

  test("is silent with nothing open, and does not save itself for later", async () => {
    const { timeline, agent } = await stage();
    await agent.compact();
    await agent.stop();
    await agent.prompt();
    expect(timeline.why("recovery")[0]?.reason).toContain("nothing was open");
    await agent.call("timer", { when: "1h", text: "Look" });
    await agent.stop();
    await agent.prompt();
    expect(agent.messages).toEqual([]);
  });

  test("is silent after a clean resume", async () => {
    const { agent } = await stage();
    await agent.call("timer", { when: "1h", text: "Look" });
    await agent.stop();
    await agent.end();
    await agent.report({ type: "started", source: "resume" });
    expect(await agent.prompt()).toEqual({});
  });

  test("leaves the other rules to speak when it is off", async () => {
    const { agent } = await stage({ config: { rules: { recovery: { enabled: false } } } });
    await leaveThingsOpen(agent);
    await agent.stop();
    await agent.compact();
    expect((await agent.prompt()).message).toMatch(/\[Needs input\][\s\S]*\[Note to self\]/);
  });

  test("fits the budget with every limit reached, and loses no note", async () => {
    const { agent } = await stage();
    for (let count = 0; count < 10; count++) {
      await agent.call("ask", { question: `${count} ${"why ".repeat(120)}` });
      await agent.call("timer", { when: "1h", text: "look ".repeat(99) });
      if (count < 5) await agent.call("note", { text: `${"so ".repeat(95)}note-${count}` });
    }
    await agent.stop();
    await agent.compact();
    for (let turn = 0; turn < 4; turn++) await agent.turn();
    expect(agent.messages[0]).toMatch(/question q1:[\s\S]*question q10:[\s\S]*Timer t10 /);
    expect(
      agent.messages
        .join()
        .match(/note-\d/g)
        ?.sort(),
    ).toEqual([0, 1, 2, 3, 4].map((count) => `note-${count}`));
  });
});
