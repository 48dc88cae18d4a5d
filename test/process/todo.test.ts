import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const brief = (items) => items.map(({ id, text, status }) => `${id} ${status} ${text}`);

test("the person edits a list from the command line, and it survives kill -9", async () => {
  const box = new Sandbox();
  expect(await box.json(["todo", "list"])).toEqual([]);
  expect(await box.json(["todo", "add", "Write", "tests"])).toMatchObject({
    id: "1",
    text: "Write tests",
    status: "pending",
  });
  await box.json(["todo", "add", "--parent", "1", "Fuzz"]);
  for (const text of ["Ship", "Brag", "Rest"]) await box.json(["todo", "add", text]);
  await box.json(["todo", "start", "1"]);
  await box.json(["todo", "done", "2"]);
  await box.json(["todo", "edit", "3", "Ship", "it"]);
  await box.json(["todo", "cancel", "4"]);
  await box.json(["todo", "rm", "5"]);
  await box.kill();

  expect(brief(await box.json(["todo", "list"]))).toEqual([
    "1 in_progress Write tests",
    "2 completed Fuzz",
    "3 pending Ship it",
    "4 cancelled Brag",
  ]);
  expect((await box.run(["todo", "list"])).stdout).toBe(
    "Todo (list 1)\n1  [>] Write tests\n2    [x] Fuzz\n3  [ ] Ship it\n4  [-] Brag\n",
  );
  expect((await box.run(["statusline"])).stdout).toContain("1/3");
});

test("show draws in colour only where that is wanted, and text stays text", async () => {
  const box = new Sandbox();
  await box.json(["todo", "add", "Clear \x1b[2J the screen"]);
  const show = async (env, ...args: string[]) => (await box.run(["todo", ...args], { env })).stdout;
  expect(await show({})).toContain("Clear \\u001b[2J the screen");
  expect(await show({}, "show", "--style", "modern", "--width", "30")).toContain(`╭${"─".repeat(28)}╮`);
  expect(await show({ FORCE_COLOR: "1" }, "show")).toContain("\x1b[1m");
  for (const command of ["show", "list", "export"]) {
    expect(await show({ FORCE_COLOR: "1", NO_COLOR: "1" }, command)).not.toContain("\x1b");
  }
});

test("a file is imported, exported, edited and imported again into the same list", async () => {
  const box = new Sandbox();
  box.write("project/launch.md", "\ufeff* [ ] Build\r\n\t* [X] Compile\r\n* [] Ship\r\n");
  expect((await box.run(["todo", "import", "launch.md"])).stdout).toBe('Read 3 items (3 new) into list 1, "launch".\n');
  const { stdout: exported } = await box.run(["todo", "export"]);
  expect(exported).toBe("# launch\n\n- [ ] Build\n  - [x] Compile\n- [ ] Ship\n");

  const input = `${exported.replace("[ ] Build", "[x] Build")}- [ ] Rest\n`;
  expect(await box.json(["todo", "import"], { input })).toMatchObject({
    id: "1",
    added: 1,
    changed: 1,
    done: 2,
    total: 4,
  });
  expect(await box.run(["todo", "import"], { input: `${exported}- Brag\n` })).toMatchObject({
    stdout: 'Read 3 items (0 new) into list 1, "launch".\n',
    stderr: expect.stringContaining('1 bullet without a box such as "[ ]": line 6.'),
  });
  expect(await box.json(["todo", "lists"])).toHaveLength(1);
  expect((await box.run(["todo", "add", "Nap"])).stdout).toBe('5  [ ] Nap  (list 1, "launch")\n');
});

test("a file keeps its list, its headings and the ticks made since, also after the project moves", async () => {
  const box = new Sandbox();
  box.write("project/TODO.md", "## Backend\n- [ ] Parse\n- [ ] Cache\n\n## Later\n- [ ] Rest\n");
  await box.json(["todo", "import", "TODO.md"]);
  await box.json(["todo", "done", "1", "2"]);
  const cwd = join(box.root, "moved");
  renameSync(box.project, cwd);
  box.write("project/package.json", "{}");
  expect(await box.json(["todo", "list"])).toEqual([]);

  expect(await box.json(["todo", "import", "./TODO.md"], { cwd })).toMatchObject({ id: "1", changed: 0, done: 2 });
  box.write("moved/TODO.md", "## Backend\n- [ ] Parse\n\n## Later\n- [ ] Draw\n- [ ] Paint\n- [ ] Sing\n");
  expect((await box.run(["todo", "import", "TODO.md"], { cwd })).stdout).toBe(
    'Read 4 items (3 new, 2 removed) into list 1, "TODO".\n',
  );
  expect((await box.run(["todo", "list"], { cwd })).stdout).toBe(
    "TODO (list 1)\n   ## Backend\n1  [x] Parse\n   ## Later\n4  [ ] Draw\n5  [ ] Paint\n6  [ ] Sing\n",
  );
});

test("bad input is refused with its cause, and changes nothing", async () => {
  const box = new Sandbox();
  await box.json(["todo", "add", "Ship"]);
  box.write("project/prose.md", "No boxes here.");
  box.write("project/huge.md", "- [ ] a\n".repeat(200_000));
  for (const [args, cause] of [
    ["done 1 7", "no todo item 7"],
    ["dne 1", 'Did you mean "done"?'],
    ["show --style brutal", 'Did you mean "brutalist"?'],
    ["show --width 10", "30"],
    ["show --list nope", 'no todo list with the id or title "nope"'],
    ["import prose.md", "There is no task in it"],
    ["import missing.md", "missing.md"],
    ["import huge.md", "over the limit of 1 MB"],
  ]) {
    const { code, stderr } = await box.run(["todo", ...args.split(" ")]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  }
  expect(brief(await box.json(["todo", "list", "--all"]))).toEqual(["1 pending Ship"]);
});

test("items added at the same moment are all kept, each with its own id", async () => {
  const box = new Sandbox();
  const client = box.client();
  await client.call("todo.list", {});
  await Promise.all(Array.from({ length: 40 }, (_, index) => client.call("todo.add", { text: `Item ${index}` })));
  expect(new Set((await client.call("todo.list", {})).map(({ id }) => id)).size).toBe(40);
});

test("Claude Code's plain hooks mirror a list, show it, and carry the person's tick", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"]);
  const hook = async (hook_event_name, prompt_id, fields = {}) => {
    const answer = await box.hook("claude-code", { session_id: "s", hook_event_name, prompt_id, ...fields });
    return JSON.parse(answer || "{}");
  };
  const todos = ["Parse", "Test"].map((content) => ({ content, status: "pending", activeForm: content }));
  await hook("UserPromptSubmit", "1", { prompt: "Make a plan" });
  await hook("PostToolUse", "1", {
    tool_name: "TodoWrite",
    tool_input: { todos },
    tool_response: {},
    tool_use_id: "a",
  });
  expect(await hook("Stop", "1")).toEqual({});

  await box.json(["todo", "done", "1"]);
  const prompted = await hook("UserPromptSubmit", "2", { prompt: "Go on" });
  expect(prompted.hookSpecificOutput.additionalContext).toContain('completed #1 "Parse"');
  expect(await hook("Stop", "2")).toEqual({ systemMessage: expect.stringMatching(/TASK COMPLETED[\s\S]*1\/2/) });
  expect((await box.run(["why", "todo_display"])).stdout).toContain("completion");
  expect(await box.json(["check"])).toEqual([]);
});

test("no word of an unquoted text is lost to an option", async () => {
  const box = new Sandbox();
  const run = (line) => box.run(line.split(" "));
  await run("todo add Ship");
  for (const line of [
    "todo add support --json output",
    "todo add run ssh -p 1 host",
    "todo add drop the --force flag",
    "todo edit 1 print --json too",
    "remind 20m check the --json output",
    "goal --until make test",
    "goal Mend --until=make test",
  ]) {
    expect(await run(line), line).toMatchObject({ code: 1, stderr: expect.stringContaining("in quotes") });
  }
  expect(brief(await box.json(["todo", "list"]))).toEqual(["1 pending Ship"]);
  expect([await box.json(["reminders"]), await box.json(["goal"])]).toEqual([[], []]);

  for (const line of ["todo add -p 1 run ssh --json", "remind 20m --json check it", "goal Mend it --until make"])
    expect((await run(line)).code, line).toBe(0);
  expect((await run("remind at 3pm --agent check it")).stderr).not.toContain("in quotes");
});
