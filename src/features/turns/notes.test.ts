import { describe, expect, test } from "vitest";
import { refusal, stage } from "./stage.test-support.ts";

const FLAG = { text: "Remove the debug flag" };

describe("note_to_self", () => {
  test("comes back once, on the next turn, across a restart", async () => {
    const { timeline, agent } = await stage();
    await agent.call("note", FLAG);
    await agent.prompt("Also fix the typo.", { steers: true });
    await agent.stop();
    await timeline.restart("1h");
    expect(agent.messages).toEqual([]);
    await agent.turn();
    await agent.turn();
    expect(agent.messages).toEqual([expect.stringContaining("[Note to self] You left yourself this note: Remove the")]);
  });

  test("stays in its thread", async () => {
    const { agent } = await stage();
    await agent.prompt("[thread:login] Fix it.");
    await agent.call("note", FLAG);
    await agent.stop();
    await agent.turn("[thread:docs] Write the page.");
    expect(agent.messages).toEqual([]);
    expect((await agent.prompt("[thread:login] Go on.")).message).toContain("[Note to self] [thread:login]");
  });

  test.each(["an interrupt", "a stop and then an interrupt", "no end at all"])("is dropped after %s", async (end) => {
    const { agent } = await stage();
    await agent.call("note", FLAG);
    if (end.includes("stop")) await agent.stop();
    if (end.includes("interrupt")) await agent.interrupt();
    await agent.prompt();
    await agent.call("note", { text: "A later one" });
    await agent.stop();
    await agent.turn();
    expect(agent.messages).toEqual([expect.stringContaining("A later one")]);
    expect(agent.messages[0]).not.toContain(FLAG.text);
  });

  test("is not used up by replayed history or by a wake", async () => {
    const { timeline, agent } = await stage();
    await agent.call("note", FLAG);
    await agent.call("timer", { when: "1m", text: "Look" });
    await agent.stop();
    await agent.report({ type: "prompt", text: "Old" }, { replayed: true });
    await timeline.advance("1m");
    await agent.stop();
    expect((await agent.prompt()).message).toContain(FLAG.text);
  });

  test("is one of at most five, and needs some text", async () => {
    const { agent } = await stage();
    expect(await agent.call("note", { text: "  " })).toEqual(refusal("text: Expected some text."));
    for (let count = 0; count < 5; count++) await agent.call("note", { text: `Note ${count}` });
    expect(await agent.call("note", FLAG)).toEqual(refusal("limit of 5 waiting notes"));
  });
});
