import { describe, expect, test } from "vitest";
import { refusal, stage } from "./stage.test-support.ts";

/** The agent follows working peers, and is still in its turn. */
async function following(...names: string[]) {
  const staged = await stage();
  const join = async (session: string) => {
    const peer = staged.timeline.agent({ host: "codex", session });
    await peer.prompt();
    await staged.agent.call("follow", { target: `codex:${session}` });
    return peer;
  };
  const peer = await join("beta");
  const others = [];
  for (const name of names) others.push(await join(name));
  return { ...staged, peer, others };
}

describe("herd_events", () => {
  test("wakes an idle follower once, across a restart", async () => {
    const { timeline, agent, peer } = await following();
    await agent.stop();
    await peer.stop();
    await peer.stop();
    await timeline.restart();
    await timeline.advance("2s");
    await agent.stop();
    await timeline.advance("1h");
    expect(agent.messages).toEqual([expect.stringContaining("[Followed agents] codex:beta finished.")]);
  });

  test.each(["idle", "busy"])("gives a follower that was %s one batch", async (state) => {
    const { timeline, agent, peer, others } = await following("fails", "halts", "asks", "awaits");
    if (state === "idle") await agent.stop();
    await peer.stop();
    await others[0]?.stop("", { failed: true });
    await timeline.advance(state === "idle" ? "1s" : "10s");
    await others[1]?.interrupt();
    await others[2]?.stop("Which port?");
    await others[3]?.report({ type: "permission" });
    await timeline.advance("2s");
    if (state === "busy") {
      expect(agent.messages).toEqual([]);
      await agent.stop();
    }
    await timeline.advance("5s");
    expect(agent.messages).toHaveLength(1);
    expect(agent.messages[0]?.match(/codex:.*/g)).toEqual([
      "codex:beta finished.",
      "codex:fails failed.",
      "codex:halts was interrupted.",
      "codex:asks needs input from the user.",
      "codex:awaits needs the user's permission.",
    ]);
  });

  test.each([
    ["[status: done]", {}, "finished."],
    ["[status: need-you]", {}, "needs input from the user."],
    ["[status: waiting]", {}, "paused, and is waiting on other work."],
    ["The build runs.", { backgroundWork: true }, "paused, and is waiting on other work."],
  ])("calls an agent finished only if it is: %s", async (reply, fields, news) => {
    const { timeline, agent, peer } = await following();
    await agent.stop();
    await peer.stop(reply, fields);
    await timeline.advance("5s");
    expect(agent.messages).toEqual([expect.stringContaining(`codex:beta ${news}`)]);
  });

  test("tells of a turn that news began once the person has joined it", async () => {
    const { timeline, agent, peer } = await following();
    await peer.call("follow", { target: "pi:alpha" });
    await peer.stop();
    await timeline.advance("1h1m");
    await agent.stop();
    await timeline.advance("10s");
    await peer.prompt("Also fix the docs.", { steers: true });
    await peer.stop();
    await timeline.advance("10s");
    expect(agent.messages).toEqual([expect.stringContaining("codex:beta finished.")]);
  });

  test("tells the last word on a stop that turns out to be an interrupt", async () => {
    const { timeline, agent, peer } = await following();
    await agent.stop();
    await timeline.advance("1m");
    await peer.stop();
    await timeline.advance("1s");
    await peer.interrupt();
    await timeline.advance("1m");
    expect(agent.messages).toEqual([expect.stringContaining("was interrupted.")]);
  });

  test.each(["at work again", "an hour old", "no longer followed"])("leaves out news that is %s", async (why) => {
    const { timeline, agent, peer } = await following();
    await peer.stop();
    await timeline.advance(why === "an hour old" ? "61m" : "10s");
    if (why === "at work again") await peer.prompt();
    if (why === "no longer followed") await agent.call("follow", { target: "codex", stop: true });
    await agent.stop();
    await timeline.advance("1m");
    expect(agent.messages).toEqual([]);
  });

  test("leaves out strangers, subagents and history", async () => {
    const { timeline, agent, peer } = await following();
    await agent.stop();
    await timeline.agent().turn();
    await peer.report({ type: "stop" }, { subagent: "helper" });
    await peer.report({ type: "stop" }, { replayed: true });
    await timeline.advance("1m");
    expect(agent.messages).toEqual([]);
  });

  test("does not loop between two that follow each other", async () => {
    const { timeline, agent, peer, entries } = await following();
    await peer.call("follow", { target: "pi:alpha" });
    await agent.stop();
    for (let round = 0; round < 10; round++) {
      await timeline.advance("10s");
      await peer.stop();
      await timeline.advance("10s");
      await agent.stop();
    }
    expect([agent.messages.length + peer.messages.length, entries("budget")]).toEqual([1, []]);
    await agent.turn();
    await timeline.advance("10s");
    expect(peer.messages.at(-1)).toContain("pi:alpha finished.");
  });

  test("tells of a turn that the person's answer began", async () => {
    const { timeline, agent, peer, answer } = await following();
    await peer.stop("Which port?");
    await timeline.advance("10s");
    await answer("8080");
    await peer.stop();
    await agent.stop();
    await timeline.advance("10s");
    expect(agent.messages.join().match(/codex:.*/g)).toEqual(["codex:beta finished."]);
  });

  test("does not wake a follower that was interrupted", async () => {
    const { timeline, agent, peer } = await following();
    await agent.interrupt();
    await peer.end({ crashed: true });
    await timeline.advance("5m");
    expect(agent.messages).toEqual([]);
    expect((await agent.prompt()).message).toContain("codex:beta failed.");
  });
});

describe("the follow tool", () => {
  test("lists the others, and refuses a name that fits none, several or itself", async () => {
    const { agent } = await following("gamma");
    expect((await agent.call("follow")).text).toContain("codex:beta working in /project (followed)");
    expect(await agent.call("follow", { target: "claude" })).toEqual(refusal("Choose from codex:gamma, codex:beta."));
    expect(await agent.call("follow", { target: "codex" })).toEqual(refusal("could be any of"));
    expect(await agent.call("follow", { target: "pi:alpha" })).toEqual(refusal("That is you."));
  });

  test("follows at most twenty", async () => {
    const { timeline, agent } = await following(...Array.from({ length: 19 }, (_, count) => `n${count}`));
    await timeline.agent({ host: "gemini" }).prompt();
    expect(await agent.call("follow", { target: "gemini" })).toEqual(refusal("limit of 20"));
  });

  test("announces a forge subject", async () => {
    const { timeline, agent } = await stage();
    await agent.call("follow", { target: "acme/app#12" });
    await agent.call("follow", { target: "https://forge.example/acme/app/issues/12", stop: true });
    expect(timeline.events.filter(({ kind }) => kind === "subject.followed")).toMatchObject([
      { conversation: agent.id, data: { reference: "acme/app#12", following: true } },
      { conversation: agent.id, data: { following: false } },
    ]);
  });
});
