import { describe, expect, test } from "vitest";
import { enabling, stage } from "./stage.test-support.ts";

describe("thread_routing", () => {
  test("asks once for a missing tag, and names the turn's", async () => {
    const { agent } = await stage(enabling("thread_routing", { budget: { continuations: 5 } }));
    await agent.stop("[thread:main] Ready.");
    expect((await agent.turn("[thread:login] Fix it.", "Fixed.")).message).toContain("its thread tag, [thread:login]");
    await agent.stop("Still no tag.");
    await agent.prompt();
    expect(agent.messages).toHaveLength(1);
  });

  test("is silent by default, after an interrupt, and with no reply to look at", async () => {
    expect(await (await stage()).agent.stop("No tag.")).toEqual({});
    const { agent } = await stage(enabling("thread_routing"));
    await agent.stop("No tag.", { reason: "aborted" });
    await agent.turn("Again.", "");
    await agent.prompt();
    expect(agent.messages).toEqual([]);
  });

  test("requires the person's own pattern instead", async () => {
    const replies = { pattern: "^Ticket: [A-Z]+-\\d+$", hint: "a Ticket line" };
    const { agent } = await stage(enabling("thread_routing", { replies }));
    expect(await agent.stop("Fixed.\r\nTicket: APP-12\r\n")).toEqual({});
    expect((await agent.turn("Next.", "[thread:main] Fixed.")).message).toContain("in each one: a Ticket line.");
  });

  test("refuses a pattern that is malformed, and survives one that never finishes", async () => {
    await expect(stage({ config: { replies: { pattern: "(" } } })).rejects.toThrow("Invalid regular expression");
    const { timeline, agent } = await stage(enabling("thread_routing", { replies: { pattern: "^(a+)+$" } }));
    expect(await agent.stop(`${"a".repeat(60)}!`)).toEqual({});
    expect(timeline.why("thread_routing")[0]).toMatchObject({ outcome: "broken" });
  });
});
