import { describe, expect, test } from "vitest";
import { defineRule } from "../../core/rule.ts";
import { refusal, stage } from "./stage.test-support.ts";

const DATABASE = { question: "Postgres or SQLite?" };

describe("a question asked with the tool", () => {
  test("interrupts the person, and its answer wakes the agent once, as the person's", async () => {
    const { timeline, agent, entries, answer } = await stage();
    await agent.call("ask", DATABASE);
    await agent.stop("I asked. Which database do you want?");
    expect(timeline.told).toMatchObject([{ text: "pi:alpha asks: Postgres or SQLite?", how: "interrupt" }]);
    const id = entries("needs_input")[0]?.id ?? "";
    await timeline.restart("1m");

    expect(await answer("SQLite")).toEqual({ done: "pi:alpha is being woken with your answer." });
    await expect(timeline.act(id, "answer", "Postgres")).rejects.toThrow("no entry");
    await agent.stop();
    await agent.turn();
    expect(agent.deliveries).toMatchObject([{ to: "idle" }]);
    expect(agent.messages[0]).toContain('You asked: "Postgres or SQLite?"\nThe user\'s own words: SQLite');
    expect(timeline.inbox()).toEqual([]);
  });

  test("is answered even with the budget spent, or after an interrupt", async () => {
    const { timeline, agent, answer } = await stage({ config: { budget: { tokens: 0 } } });
    await agent.call("ask", DATABASE);
    await agent.interrupt();
    await timeline.advance("1m");
    expect(agent.messages).toEqual([]);
    await answer("long ".repeat(1000));
    expect(agent.messages[0]).toContain("long ".repeat(999));
  });

  test("gets an early answer at the turn's end where the host cannot be woken", async () => {
    const { agent, answer } = await stage({}, { abilities: { wake: false } });
    await agent.call("ask", DATABASE);
    await answer("SQLite");
    expect((await agent.stop("I wait for your answer.")).message).toContain("own words: SQLite");
  });

  test("keeps its answer for a conversation that is resumed", async () => {
    const { timeline, agent, answer } = await stage();
    await agent.call("ask", DATABASE);
    await agent.stop();
    await agent.end();
    expect(await answer("SQLite")).toEqual({ done: expect.stringContaining("has ended"), held: true });
    await timeline.restart("1d");
    expect((await agent.prompt()).message).toContain("own words: SQLite");
  });

  test("stays open when the answer is too long", async () => {
    const { agent, entries, answer } = await stage();
    await agent.call("ask", DATABASE);
    await expect(answer("x".repeat(7001))).rejects.toThrow("up to 7000 characters");
    expect(entries("needs_input")).toHaveLength(1);
  });

  test("rides along, if among the newest three, until it is settled", async () => {
    const { timeline, agent, entries } = await stage();
    for (const question of ["One?", "Two?", "Three?", "Four?"]) await agent.call("ask", { question });
    await agent.stop();
    for (let prompt = 0; prompt < 2; prompt++) {
      expect((await agent.prompt()).message).toMatch(/ask tool\.\nq2: Two\?\nq3: Three\?\nq4: Four\?\n/);
      await agent.stop();
    }
    await timeline.dismiss(entries("needs_input")[3]?.id ?? "");
    expect((await agent.prompt()).message).toContain("q1: One?\nq2: Two?\nq3: Three?\n<");
    for (const close of ["q1", "q2", "q3"]) await agent.call("ask", { close });
    await agent.stop();
    expect(await agent.prompt()).toEqual({});
    expect(timeline.inbox()).toEqual([]);
  });

  test("does not ride with the prompt that follows an interrupt, nor with one that no person typed", async () => {
    const { agent } = await stage();
    await agent.call("ask", DATABASE);
    await agent.interrupt();
    await agent.turn();
    await agent.prompt("A task has finished.", { from: "host" });
    await agent.stop();
    expect(agent.messages).toEqual([]);
    expect((await agent.prompt()).message).toContain(DATABASE.question);
  });

  test("is asked once, and is one of at most ten", async () => {
    const { agent, entries } = await stage();
    for (let count = 0; count < 10; count++) await agent.call("ask", { question: `Number ${count}?` });
    expect((await agent.call("ask", { question: "Number 0?" })).text).toContain("already open, as q1");
    expect(await agent.call("ask", DATABASE)).toEqual(refusal("limit of 10 open questions"));
    expect(await agent.call("ask", { close: "q99" })).toEqual(refusal(/no open question "q99".\nq1: Number 0/));
    expect((await agent.call("ask", { ...DATABASE, close: "q1" })).isError).toBe(false);
    expect(entries("needs_input")).toHaveLength(10);
  });

  test("is offered to other features, forgotten on request, and can still be answered", async () => {
    const { timeline, agent, entries, answer } = await stage();
    const open = () =>
      timeline.engine.run({ conversation: agent.id, origin: "outside" }, ({ service }) =>
        service("questions")?.openQuestions(),
      );
    await agent.call("ask", DATABASE);
    await agent.stop();
    expect(await open()).toEqual([DATABASE.question]);
    await timeline.engine.forget();
    expect(await open()).toEqual([]);
    expect(entries("needs_input")).toMatchObject([{ text: "pi:alpha asks:" }]);
    await answer("SQLite");
    await timeline.advance("2s");
    expect(agent.messages[0]).toContain("question q1 from their inbox. The user's own words: SQLite");
  });
});

describe("a question left at the end of a turn", () => {
  const REPLY = "The release needs this branch on main.\n\nMay I push?";

  test("enters the inbox in silence while the person is chatting, and goes with their next prompt", async () => {
    const { timeline, agent, entries } = await stage();
    await agent.stop(REPLY);
    expect(timeline.told).toMatchObject([{ rule: "needs_input", text: "pi:alpha asks: May I push?", how: "notify" }]);
    expect(await agent.prompt("Yes.")).toEqual({});
    expect(entries("needs_input")).toEqual([]);
  });

  test("interrupts after a long turn, in place of agent_waiting, and can be answered", async () => {
    const { timeline, agent, answer } = await stage();
    await timeline.advance("2m");
    await agent.stop(REPLY);
    expect(timeline.told).toMatchObject([{ rule: "needs_input", how: "interrupt" }]);
    await timeline.advance("5s");
    await answer("Yes");
    await agent.stop("To which remote?");
    expect(agent.messages[0]).toContain('You asked: "May I push?"');
    expect(timeline.told[1]).toMatchObject({ text: "pi:alpha asks: To which remote?", how: "interrupt" });
  });

  test("needs no question mark, and is shown with its options", async () => {
    const { timeline, agent } = await stage();
    await timeline.advance("2m");
    await agent.stop("Please choose one:\n1. Drop the table\n2. Rename it");
    expect(timeline.told).toMatchObject([{ text: expect.stringMatching(/choose.*Drop.*Rename/s), how: "interrupt" }]);
  });

  test.each(["5s", "2m"])(
    "interrupts as a finished turn of %s does if it is an offer, and can be answered",
    async (time) => {
      const finished = async (reply: string) => {
        const staged = await stage();
        await staged.timeline.advance(time);
        await staged.agent.stop(reply);
        return {
          ...staged,
          loud: staged.timeline.told.filter(({ how }) => how === "interrupt").map(({ text }) => text),
        };
      };
      const { timeline, agent, entries, answer, loud } = await finished("Done. Want me to also update the docs?");
      expect(loud).toEqual((await finished("Done.")).loud);
      expect(entries("needs_input")).toMatchObject([{ text: "pi:alpha offers: Want me to also update the docs?" }]);
      await timeline.advance("5s");
      await answer("Yes");
      expect(agent.messages[0]).toContain("own words: Yes");
    },
  );

  test.each([
    ["Awaiting your approval before I run it.", "blocked", undefined],
    ["Done. Want me to also update the docs?", "offer", undefined],
    ["Done.", "done", expect.stringContaining("Carry on")],
  ])("decides whether a turn that ends %j is continued", async (reply, ending, message) => {
    const rule = defineRule({
      name: "more",
      on: "turn.ended",
      to: "agent",
      moment: "continue",
      on_interrupt: "skip",
      check: () => ({ text: "Carry on" }),
    });
    const { timeline, agent } = await stage({ rules: [rule] });
    expect((await agent.stop(reply)).message).toEqual(message);
    expect(timeline.engine.agents.get(agent.id)?.turn?.ending).toBe(ending);
  });

  test("goes when the stop turns out to be an interrupt, or the person leaves", async () => {
    const { agent, entries } = await stage();
    await agent.stop(REPLY);
    await agent.interrupt();
    expect(entries("needs_input")).toEqual([]);
    await agent.turn("Again.", REPLY);
    expect(entries("needs_input")).toHaveLength(1);
    await agent.end();
    expect(entries("needs_input")).toEqual([]);
  });

  test.each([
    ["outlasts a long run that exits by itself", "1s", 1],
    ["goes when the person closes the agent after a long turn", "1m", 0],
  ])("%s", async (_, pause, left) => {
    const { timeline, agent } = await stage();
    await timeline.advance("5m");
    await agent.stop(REPLY);
    await timeline.advance(pause);
    await agent.end();
    expect(timeline.inbox()).toHaveLength(left);
  });

  test("is not found in a statement, in history or in a subagent's reply", async () => {
    const { timeline, agent } = await stage();
    await agent.report({ type: "stop", reply: REPLY }, { subagent: "helper" });
    await agent.report({ type: "stop", reply: REPLY }, { replayed: true });
    await agent.stop("Pushed.");
    expect(timeline.told).toEqual([]);
  });
});
