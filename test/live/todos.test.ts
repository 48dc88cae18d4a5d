import { expect, test } from "vitest";
import { Lab, type Reply, type Terminal } from "./support/index.ts";
import { NEOVIMS, Neovim } from "./support/neovim.ts";

const HEADING = /TODO STATUS|TASK COMPLETED|SIGNIFICANT PROGRESS|PARTIAL COMPLETION|TOPIC SHIFT|PERIODIC UPDATE/g;
const STEPS = ["Reproduce the lockout", "Back off between attempts", "Translate the errors", "Ship the fix"];

const todoWrite = (...statuses: string[]): Reply => ({
  tool: "TodoWrite",
  input: {
    todos: STEPS.map((content, index) => ({ content, activeForm: content, status: statuses[index] ?? "pending" })),
  },
});
const todo = (action: string, fields = {}): Reply => ({ tool: "todo", input: { action, ...fields } });

/** Talks to a host, and checks after each turn that the screen holds exactly the displays expected so far. */
function talkTo(lab: Lab, terminal: Terminal) {
  const expected: string[] = [];
  return async (prompt: string, calls: Reply[], heading?: string) => {
    const answer = `Answer ${lab.model.requests.length}.`;
    lab.model.when(prompt, ...calls, answer);
    await terminal.type(prompt);
    await terminal.waitFor(answer);
    await expect.poll(() => lab.call("agents")).not.toContainEqual(expect.objectContaining({ state: "working" }));
    if (heading) expected.push(heading);
    await expect.poll(() => terminal.screen().match(HEADING) ?? []).toEqual(expected);
  };
}

const statuses = async (lab: Lab) =>
  JSON.parse(await lab.tactful("todo", "list", "--json")).map(({ status }) => status);

test("a list begun in Claude Code survives a compaction, goes on in pi, and shows at each trigger only", async () => {
  const lab = await Lab.create();
  lab.config("[todo]\ninterval = 3\n");
  const claude = lab.agent("claude-code");
  Object.assign(claude.env, { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1", CLAUDE_CODE_ENABLE_TASKS: "0" });
  await claude.install();
  // Tall enough that no display scrolls away.
  const first = lab.terminal([claude.program], claude.env, { rows: 200 });
  await first.waitFor(/shift\+tab|for shortcuts/);
  let say = talkTo(lab, first);

  await say("Plan the login fix", [todoWrite()]);
  await say("Begin with the first step", [todoWrite("in_progress")], "SIGNIFICANT PROGRESS");
  await say("Finish that step", [todoWrite("completed", "in_progress")], "TASK COMPLETED");
  expect(lab.model.heard("[Todos]")).toEqual([]);

  await first.type("/compact");
  await first.waitFor(/Compacted/i);
  for (const prompt of ["Keep going with it", "And a little more of that"]) {
    lab.model.when(prompt, `Did: ${prompt.length}.`);
    await first.type(prompt);
    await first.waitFor(`Did: ${prompt.length}.`);
  }
  const restored = lab.model.heard("#2 [in_progress] Back off between attempts\n#3 [pending] Translate the errors");
  expect(restored.map(({ fresh }) => fresh.includes("Keep going with it"))).toEqual([true]);
  await first.type("/exit");
  await expect.poll(() => lab.tactful("agents", "--json")).not.toContain("claude-code");

  const pi = lab.agent("pi");
  await pi.install();
  const second = lab.terminal([pi.program], pi.env, { rows: 300 });
  await second.waitFor(/mock-1/);
  say = talkTo(lab, second);

  await say("Pick up the login fix", [todo("resume"), todo("add", { ids: [3], texts: ["French", "日本語 🌏"] })]);
  expect(lab.model.heard('unfinished todo list 1, "Plan from claude-code" (1/4 done)')).toHaveLength(1);
  await say("Do the French one", [todo("done", { ids: [5] })], "PARTIAL COMPLETION");

  await lab.tactful("todo", "done", "2");
  await say("I did that one myself", [], "TASK COMPLETED");
  expect(lab.model.heard('completed #2 "Back off between attempts"')).toHaveLength(1);

  await say("Now commit that", [pi.shell("git commit --allow-empty --message=Fix")], "SIGNIFICANT PROGRESS");
  await say("git status fails for it", []);
  await say("ok, what's left?", [], "TODO STATUS");
  await say("Go on with it", []);
  await say("More of that, please", []);
  await say("And once more", [], "PERIODIC UPDATE");
  await say("New topic: draw a logo for the website", [], "TOPIC SHIFT");

  expect(await statuses(lab)).toEqual(["completed", "completed", "pending", "completed", "pending", "pending"]);
  expect(lab.model.heard("Open in todo list 1")).toHaveLength(4);
  expect(lab.model.requests.flatMap(({ text }) => text.match(HEADING) ?? [])).toEqual([]);
});

test("Claude Code's tasks and Codex's plan are mirrored, each into a list of its own", async () => {
  const lab = await Lab.create();
  const claude = lab.agent("claude-code");
  claude.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = "1";
  await claude.install();
  const create = (subject: string): Reply => ({ tool: "TaskCreate", input: { subject, description: subject } });
  const complete = { tool: "TaskUpdate", input: { taskId: "1", status: "completed" } };
  lab.model.when("Make tasks", create("Parse"), create("Test"), complete, "Done.");
  await claude.run("Make tasks");

  const codex = lab.agent("codex");
  await codex.install();
  const plan = (status: string): Reply => ({ tool: "update_plan", input: { plan: [{ step: "Draw", status }] } });
  lab.model.when("Make a plan", plan("pending"), plan("in_progress"), "Done.");
  await codex.run("Make a plan");

  expect(JSON.parse(await lab.tactful("todo", "list", "--json"))).toMatchObject([
    { id: "3", text: "Draw", status: "in_progress", title: "Plan from codex" },
    { id: "1", text: "Parse", status: "completed", title: "Plan from claude-code" },
    { id: "2", text: "Test", status: "pending" },
  ]);
});

test("a file's headings group its items in the terminal panel and in Neovim", async () => {
  const lab = await Lab.create();
  lab.write("TODO.md", "## Backend\n- [x] Parse\n- [ ] Cache\n## Later\n- [ ] Rest\n");
  await lab.tactful("todo", "import", "TODO.md");
  const grouped = /Backend.*\n.*\[x\] Parse.*\n.*\[ \] Cache.*\n.*Later.*\n.*\[ \] Rest/;
  await lab.terminal(["tactful", "panel"], lab.env).waitFor(grouped);

  const editor = await Neovim.open(lab, NEOVIMS[0]);
  expect(await editor.command("Tactful todo")).toBe("Backend\n[x] 1 Parse\n[ ] 2 Cache\nLater\n[ ] 3 Rest");
  editor.type(":Tactful panel");
  await editor.terminal.waitFor(grouped);
});
