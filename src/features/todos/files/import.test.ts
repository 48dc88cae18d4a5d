import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Repo, scratchFolder } from "../../../../test/support/repo.ts";
import { linesOf } from "../../../../test/support/todo-scene.ts";
import { createTimeline } from "../../../testing/index.ts";
import { todos } from "../index.ts";

const markdownOf = (text) => `${text.replace(/ ?\| ?/g, "\n").replace(/^( *)\[/gm, "$1- [")}\n`;

function scene() {
  const folder = new Repo(scratchFolder()).write({ "package.json": "{}" });
  const timeline = createTimeline({ features: [todos], project: folder.root });
  return {
    timeline,
    folder,
    /** Lines are separated by "|". */
    import(text, name = "TODO.md", list?) {
      const markdown = markdownOf(text);
      folder.write({ [name]: markdown });
      return timeline.call("todo.import", { markdown, file: folder.path(name), name: "TODO", list });
    },
    pipe: (text) => timeline.call("todo.import", { markdown: markdownOf(text) }),
    /** Such as "done 1; add Rest". */
    async run(commands) {
      for (const [verb, ...words] of commands.split("; ").map((command) => command.split(" "))) {
        if (verb === "add") await timeline.call("todo.add", { text: words.join(" ") });
        if (verb === "under") await timeline.call("todo.add", { parent: words[0], text: words.slice(1).join(" ") });
        if (verb === "edit") await timeline.call("todo.edit", { id: words[0], text: words.slice(1).join(" ") });
        if (["done", "start", "reopen", "rm"].includes(verb)) await timeline.call(`todo.${verb}`, { ids: words });
      }
    },
    items: async (list?) => (await linesOf(timeline, list)).join("|"),
  };
}

const FILE = "[ ] Parse dates|[ ] Test it|[x] Ship";

describe("a file that is imported again", () => {
  test.each([
    ["nothing, so ticks stand", "done 1 2", FILE, "[x] Parse dates|[x] Test it|[x] Ship"],
    ["nothing, so all edits stand", "reopen 3; edit 1 Lex; rm 2; add Rest", FILE, "[ ] Lex|[ ] Ship|[ ] Rest"],
    ["a tick and an untick", "start 1", "[ ] Parse dates|[x] Test it|[ ] Ship", "[>] Parse dates|[x] Test it|[ ] Ship"],
    [
      "the words of a ticked item",
      "done 1",
      "[ ] Parse ISO dates|[ ] Test it|[x] Ship",
      "[x] Parse ISO dates|[ ] Test it|[x] Ship",
    ],
    [
      "the tick of a reworded item",
      "edit 1 Lex",
      "[x] Parse dates|[ ] Test it|[x] Ship",
      "[x] Lex|[ ] Test it|[x] Ship",
    ],
    [
      "words that were also changed here",
      "edit 2 Fuzz",
      "[ ] Parse dates|[ ] Test it well|[x] Ship",
      "[ ] Parse dates|[ ] Test it well|[x] Ship",
    ],
    [
      "a start of what is done",
      "done 1",
      "[/] Parse dates|[ ] Test it|[x] Ship",
      "[x] Parse dates|[ ] Test it|[x] Ship",
    ],
    [
      "an addition",
      "add Rest",
      "[ ] Plan|[ ] Parse dates|[ ] Lint|[ ] Test it|[x] Ship",
      "[ ] Plan|[ ] Parse dates|[ ] Lint|[ ] Test it|[x] Ship|[ ] Rest",
    ],
    ["the addition of what was added here", "add Rest; done 4", `${FILE}|[ ] Rest`, `${FILE}|[x] Rest`],
    ["removals", "done 1; add Rest", "[x] Ship", "[x] Ship|[ ] Rest"],
    [
      "the removal of what was worked on",
      "start 1; under 2 Fuzz",
      "[x] Ship",
      "[>] Parse dates|[ ] Test it|  [ ] Fuzz|[x] Ship",
    ],
    ["the tick of a removed item", "rm 1", "[x] Parse dates|[ ] Test it|[x] Ship", "[ ] Test it|[x] Ship"],
    [
      "the untick of a removed item",
      "rm 3",
      "[ ] Parse dates|[ ] Test it|[ ] Ship",
      "[ ] Parse dates|[ ] Test it|[ ] Ship",
    ],
    ["the order", "done 1", "[x] Ship|[ ] Test it|[ ] Parse dates", "[x] Ship|[ ] Test it|[x] Parse dates"],
    ["the nesting", "done 2", "[ ] Parse dates|   [ ] Test it|[x] Ship", "[ ] Parse dates|  [x] Test it|[x] Ship"],
    [
      "a sub-item of a ticked item",
      "done 1",
      "[ ] Parse dates|   [ ] Zones|[ ] Test it|[x] Ship",
      "[ ] Parse dates|  [ ] Zones|[ ] Test it|[x] Ship",
    ],
    ["every item", "done 1", "[ ] Draw|[ ] Paint", "[ ] Draw|[ ] Paint"],
  ])("applies only what changed in it: %s", async (_name, commands, edited, expected) => {
    const { run, items, timeline, ...files } = scene();
    await files.import(FILE);
    await run(commands);
    await files.import(edited);
    expect(await items()).toBe(expected);
    expect(await files.import(edited)).toMatchObject({ id: "1", added: 0, changed: 0, removed: 0 });
    expect(await items()).toBe(expected);
  });

  test("does not pass a tick to other work with similar words", async () => {
    const s = scene();
    await s.import("[ ] Write tests for the parser|[ ] Ship");
    await s.run("done 1");
    expect(await s.import("[ ] Write tests for the lexer|[ ] Ship")).toMatchObject({ added: 1, removed: 1, done: 0 });
  });

  test("tells items with the same words apart by their headings, and follows a move between them", async () => {
    const s = scene();
    await s.import("## API|[ ] Test|[ ] Cache|## Web|[ ] Test|## Later|[ ] Test");
    await s.run("done 3; add Rest");
    await s.import("## CLI|[ ] Test|## API|[x] Test|## Web|[ ] Test|## Someday|[ ] Test|[ ] Cache");
    const items = await s.timeline.call("todo.list");
    expect(items.map(({ section, mark, text }) => `${section} ${mark} ${text}`)).toEqual([
      "null [ ] Rest",
      "CLI [ ] Test",
      "API [x] Test",
      "Web [x] Test",
      "Someday [ ] Test",
      "Someday [ ] Cache",
    ]);
  });

  test("keeps the list's title until its own heading changes", async () => {
    const s = scene();
    await s.import(`# Launch|${FILE}`);
    await s.timeline.call("todo.rename", { title: "Mine" });
    expect(await s.import(`# Launch|${FILE}`)).toMatchObject({ id: "1", title: "Mine" });
    expect(await s.import(`# Landing|${FILE}`)).toMatchObject({ id: "1", title: "Landing" });
  });

  test("leaves a list alone while it holds other work under another title", async () => {
    const s = scene();
    await s.import(`# Launch|${FILE}`);
    await s.run("done 1");
    expect(await s.import("# Garden|[ ] Water roses")).toMatchObject({ id: "2", removed: 0 });
    expect(await s.import(`# Launch|${FILE}`)).toMatchObject({ id: "1", added: 0, removed: 0 });
    expect(await s.items("1")).toBe("[x] Parse dates|[ ] Test it|[x] Ship");
    expect(await s.import("# Garden|[ ] Water roses")).toMatchObject({ id: "2", added: 0 });
  });

  test("is known under a new name or through a pipe, and begins afresh once its list is deleted", async () => {
    const s = scene();
    await s.import(`# Launch|${FILE}`);
    await s.run("done 1");
    renameSync(s.folder.path("TODO.md"), s.folder.path("PLAN.md"));
    expect(await s.import(`# Launch|${FILE}`, "PLAN.md")).toMatchObject({ id: "1", done: 2 });
    expect(await s.pipe(`# Launch|${FILE}`)).toMatchObject({ id: "1", done: 2 });
    expect(await s.import("[ ] Draw")).toMatchObject({ id: "2" });
    await s.timeline.call("todo.delete", { list: "1" });
    expect(await s.import(`# Launch|${FILE}`, "PLAN.md")).toMatchObject({ id: "3", total: 3, done: 1 });
  });
});

test("another file makes another list, however alike, and removes nothing from one that it is sent to", async () => {
  const s = scene();
  await s.import(FILE, "api/TODO.md");
  expect(await s.import(FILE, "web/TODO.md")).toMatchObject({ id: "2" });
  await s.import("[ ] Parse dates|[ ] Test it|[ ] Rest", "more.md", "1");
  expect(await s.items("1")).toBe("[ ] Parse dates|[ ] Test it|[ ] Rest|[x] Ship");
});

test("a piped excerpt of a file or an export removes nothing, and the pipe's own next version does", async () => {
  const s = scene();
  await s.import(`# Launch|${FILE}|[ ] Brag|[ ] Nap`);
  await s.timeline.call("todo.export", {});
  expect(await s.pipe("# Launch|[x] Parse dates|[ ] Test it|[x] Ship")).toMatchObject({ changed: 1, total: 5 });
  expect(await s.pipe("# Launch|[x] Parse dates|[x] Ship")).toMatchObject({ id: "1", removed: 1, total: 4 });
});

test("two files that nest a pair each way lose neither", async () => {
  const s = scene();
  await s.import("[ ] Parse|   [ ] Test");
  await s.import("[ ] Test|   [ ] Parse", "other.md", "1");
  await s.import("[ ] Parse|   [ ] Test|   [ ] Ship");
  expect(await s.items()).toBe("[ ] Test|  [ ] Parse|    [ ] Ship");
});

test("an export is the version that its edits are compared with", async () => {
  const s = scene();
  await s.import(FILE);
  await s.run("done 1");
  await s.timeline.call("todo.export", {});
  expect(await s.import(FILE)).toMatchObject({ changed: 0 });
  await s.timeline.call("todo.export", { file: s.folder.path("TODO.md") });
  await s.run("start 2");
  await s.import(FILE);
  expect(await s.items()).toBe("[ ] Parse dates|[>] Test it|[x] Ship");
});

test("a file that has no earlier version finds its list, gives it headings, and reopens nothing", async () => {
  const s = scene();
  await s.timeline.call("todo.new", { title: "Backend" });
  await s.run("add Parse; add Test; add Rest; done 1");
  expect(await s.import("## Backend|[ ] Parse|## Later|[x] Test")).toMatchObject({ id: "1", done: 2, total: 3 });
  expect((await s.timeline.call("todo.list")).map(({ section }) => section)).toEqual([null, "Backend", "Later"]);
});

test("headings reach the display and the model", async () => {
  const s = scene();
  await s.import("## Backend|[ ] Parse|## Later|[ ] Rest");
  const agent = s.timeline.agent();
  expect((await agent.prompt("show todos")).display).toMatch(/Backend\n.*Parse\n +Later\n.*Rest/);
  expect(agent.messages.join()).toMatch(/Under "Backend":\n.*Parse\n.*Under "Later":\n.*Rest/);
});
