import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { entryOf, listOf, sketchOf, writerFrom } from "../../../test/support/todo-sketch.ts";
import { withAdded, without, withStatus, withText } from "./list.ts";
import { hostEntries, isNewPlan, merge } from "./mirror.ts";

/** A host that has written these lines. */
function host(...lines) {
  const writer = writerFrom(1);
  const self = {
    list: listOf(),
    mirror: [],
    send(update) {
      const entries = hostEntries(self.mirror, update);
      if (entries) Object.assign(self, merge(self.list, self.mirror, entries, writer));
      return sketchOf(self.list);
    },
    write: (...next) => self.send({ type: "list", items: next.map(entryOf) }),
    ids: () => Object.fromEntries(self.list.items.map(({ id, text }) => [text, Number(id)])),
    personAdds(text, parent) {
      self.list = withAdded(self.list, [text], parent, { ...writer, author: "person" });
    },
    begins: (...next) => isNewPlan(self.list, self.mirror, next.map(entryOf)),
  };
  self.write(...lines);
  return self;
}

describe("identity across rewrites", () => {
  test("survives reordering, insertion and a change of status", () => {
    const agent = host("[>] Parse", "[ ] Test", "[ ] Ship");
    expect(agent.write("[ ] Ship", "[ ] Lint", "[x] Parse", "[>] Test")).toEqual([
      "[ ] Ship",
      "[ ] Lint",
      "[x] Parse",
      "[>] Test",
    ]);
    expect(agent.ids()).toEqual({ Parse: 1, Test: 2, Ship: 3, Lint: 4 });
  });

  test.each([
    ["Write tests", "Write tests for the parser"],
    ["Fix the login bug", "Fixed the login bug"],
    ["Update README", "update the README."],
    ["修复登录错误", "修复登录错误并测试"],
  ])("survives rewording %s as it is completed", (before, after) => {
    const agent = host(`[>] ${before}`, "[ ] Ship");
    agent.write("[ ] Ship", `[x] ${after}`);
    expect(agent.ids()).toEqual({ [after]: 1, Ship: 2 });
  });

  test("does not pass to other work that starts alike", () => {
    const agent = host("[x] Deploy to staging", "[ ] Announce");
    expect(agent.write("[ ] Deploy to production", "[ ] Announce")).toContain("[x] Deploy to staging");
    expect(agent.ids()["Deploy to production"]).toBe(3);
  });

  test("tells repeated steps apart", () => {
    const agent = host("[x] Run tests", "[ ] Refactor", "[ ] Run tests");
    expect(agent.write("[x] Refactor", "[>] Run tests")).toEqual(["[x] Run tests", "[x] Refactor", "[>] Run tests"]);
    expect(agent.list.items.map(({ id }) => id)).toEqual(["1", "2", "3"]);
  });

  test("holds for any order and any statuses", () => {
    const texts = ["Add a", "Add b", "Add a test", "Test a", "Ship", "Ship it", "翻译"];
    const marks = fc.array(fc.constantFrom(" ", ">", "x", "-"), { minLength: 7, maxLength: 7 });
    const rewrite = fc.tuple(fc.shuffledSubarray(texts, { minLength: 7 }), marks);
    const property = fc.property(fc.array(rewrite, { maxLength: 5 }), (rewrites) => {
      const agent = host(...texts.map((text) => `[ ] ${text}`));
      const ids = agent.ids();
      for (const [order, mark] of rewrites) {
        const lines = order.map((text, index) => `[${mark[index]}] ${text}`);
        expect(agent.write(...lines)).toEqual(lines);
        expect(agent.ids()).toEqual(ids);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

test("a dropped step goes if it is open, and stays if it is done", () => {
  expect(host("[x] a", "[ ] b", "[ ] c").write("[>] c")).toEqual(["[x] a", "[>] c"]);
});

describe("a rewrite from a stale copy keeps the person's", () => {
  test("tick, even if the agent starts that item", () => {
    const agent = host("[>] a", "[ ] b");
    agent.list = withStatus(agent.list, ["2"], "completed");
    expect(agent.write("[x] a", "[ ] b")).toEqual(["[x] a", "[x] b"]);
    expect(agent.write("[x] a", "[>] b")).toEqual(["[x] a", "[x] b"]);
  });

  test("new item and sub-item", () => {
    const agent = host("[>] a", "[ ] b");
    agent.personAdds("mine");
    agent.personAdds("part", "1");
    expect(agent.write("[>] a", "[x] b")).toEqual(["[>] a", "  [ ] part", "[x] b", "[ ] mine"]);
  });

  test("removal", () => {
    const agent = host("[>] a", "[ ] b");
    agent.list = without(agent.list, ["2"]);
    expect(agent.write("[x] a", "[>] b")).toEqual(["[x] a"]);
  });

  test("wording, and follows it when the agent takes it up", () => {
    const agent = host("[>] a", "[ ] Ship");
    agent.list = withText(agent.list, "2", "Release on Friday", "person");
    expect(agent.write("[x] a", "[ ] Ship")).toEqual(["[x] a", "[ ] Release on Friday"]);
    expect(agent.write("[x] a", "[>] Release on Friday")).toEqual(["[x] a", "[>] Release on Friday"]);
  });
});

test("the agent can reopen what it closed itself", () => {
  expect(host("[x] a", "[ ] b").write("[>] a", "[ ] b")).toEqual(["[>] a", "[ ] b"]);
});

test("the person's item is recognised when the agent copies it, but not in merely similar work", () => {
  const agent = host("[ ] a");
  agent.personAdds("update readme");
  agent.personAdds("Write tests for the parser");
  expect(agent.write("[ ] a", "[x] Update the README", "[x] Write tests for the lexer")).toEqual([
    "[ ] a",
    "[x] update readme",
    "[ ] Write tests for the parser",
    "[x] Write tests for the lexer",
  ]);
});

test("tasks are created, changed and deleted by the host's ids", () => {
  const agent = host();
  agent.send({ type: "item", id: "7", text: "a", status: "pending" });
  agent.send({ type: "item", id: "8", text: "a", status: "pending" });
  expect(agent.send({ type: "item", id: "8", status: "completed" })).toEqual(["[ ] a", "[x] a"]);
  expect(agent.send({ type: "item", id: "7", text: "other words" })).toEqual(["[ ] other words", "[x] a"]);
  expect(agent.send({ type: "item", id: "9", status: "completed" })).toEqual(["[ ] other words", "[x] a"]);
  expect(agent.send({ type: "item", id: "7", status: "deleted" })).toEqual(["[x] a"]);
  expect(agent.send({ type: "item", id: "8", text: "b", status: "pending" })).toEqual(["[x] a", "[ ] b"]);
});

test("a new plan is told from one that goes on", () => {
  expect(host("[>] Parse", "[ ] Test").begins("[ ] Draw the logo")).toBe(true);
  expect(host("[>] Parse", "[ ] Test").begins("[ ] Test", "[ ] Draw the logo")).toBe(false);
  expect(host("[x] Parse", "[x] Test").begins("[ ] Draw the logo", "[ ] Test")).toBe(true);
  expect(host("[x] Parse", "[x] Test").begins("[x] Test", "[ ] Draw the logo")).toBe(false);
  expect(host("[>] Parse").begins()).toBe(false);
});

test("a dropped step stays if the person has reopened, started or subdivided it", () => {
  const agent = host("[x] a", "[ ] b", "[ ] c", "[ ] d", "[ ] e");
  agent.list = withStatus(withStatus(agent.list, ["1"], "pending"), ["2"], "in_progress");
  agent.personAdds("part", "3");
  expect(agent.write("[>] e")).toEqual(["[ ] a", "[>] b", "[ ] c", "  [ ] part", "[>] e"]);
});

test("a step that was finished and dropped is new work when it is planned again", () => {
  const agent = host("[x] Run tests", "[>] Refactor");
  agent.write("[>] Refactor");
  expect(agent.write("[x] Refactor", "[>] Run tests")).toEqual(["[x] Run tests", "[x] Refactor", "[>] Run tests"]);
});
