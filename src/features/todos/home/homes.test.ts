import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { GIT_ENV, scratchFolder } from "../../../../test/support/repo.ts";
import { openStore } from "../../../store/index.ts";
import { createTimeline } from "../../../testing/index.ts";
import { todos } from "../index.ts";

const GIT = "git -c user.name=Test -c user.email=test@example.com";
const repository = (name) => `git init -q ${name}; (cd ${name}; echo a >a; git add a; ${GIT} commit -qm Start)`;
const KINDS = {
  "a repository": repository("app"),
  "an empty repository": "git init -q app",
  "a plain folder": "mkdir app; echo {} >app/package.json",
  "a worktree": `test -d main || (${repository("main")}); git -C main worktree add -qf --detach ../app`,
};

/** A project at `app` with one todo. `$FAR` is on another file system, where the machine has one. */
async function scene(setup: string) {
  const root = scratchFolder();
  const far = existsSync("/dev/shm") ? mkdtempSync("/dev/shm/tactful-") : scratchFolder();
  onTestFinished(() => rmSync(far, { recursive: true, force: true }));
  // The times of files are only as fine as the kernel's tick.
  const sh = (script) =>
    execSync(`sleep 0.02; ${script}; sleep 0.02`, { cwd: root, env: { ...GIT_ENV, FAR: far } }).toString();
  sh(setup);
  const timeline = createTimeline({ features: [todos], project: join(root, "app"), open: false });
  const call = (path, name, input = {}) =>
    timeline.call(name, input, path.startsWith("$FAR") ? path.replace("$FAR", far) : join(root, path));
  const todosAt = async (path) => (await call(path, "todo.list")).map(({ text }) => text);
  await call("app", "todo.add", { text: "Ship" });
  return { root, sh, call, todosAt, timeline };
}

describe.each(Object.entries(KINDS))("the todos of %s", (_kind, setup) => {
  test.each([
    ["a rename", "mv app app2", "app2"],
    ["a move far away", "mkdir -p a/b/c; mv app a/b/c/d", "a/b/c/d"],
    ["a move to another file system", "mv app $FAR/app", "$FAR/app"],
    ["a copy, once the original is deleted", "cp -a app app2; rm -rf app", "app2"],
  ])("follow %s, and a new project at the old path has none", async (_name, move, path) => {
    const { sh, todosAt, call } = await scene(setup);
    sh(`${move}; ${setup}`);
    expect(await todosAt("app")).toEqual([]);
    await call("app", "todo.add", { text: "Begin" });
    expect(await todosAt(path)).toEqual(["Ship"]);
    expect(await todosAt("app")).toEqual(["Begin"]);
  });

  test("stay out of a copy, before and after the original is renamed", async () => {
    const { sh, todosAt } = await scene(setup);
    sh("cp -a app early; cp -a app late; cp -a app $FAR/backup");
    expect(await todosAt("early")).toEqual([]);
    sh("mkdir old; mv app old/app");
    for (const copy of ["early", "late", "$FAR/backup"]) expect(await todosAt(copy)).toEqual([]);
    expect(await todosAt("old/app")).toEqual(["Ship"]);
  });

  test.each(["a/b/c/app", "$FAR/app"])("come back from a copy that stood in for %s", async (path) => {
    const { sh, todosAt } = await scene(setup);
    sh(`cp -a app copy; mkdir -p a/b/c; mv app ${path}`);
    await todosAt("copy");
    expect(await todosAt(path)).toEqual(["Ship"]);
    expect(await todosAt("copy")).toEqual([]);
  });

  test("survive a restore from an archive, and leave no trace", async () => {
    const { sh, todosAt, call } = await scene(setup);
    sh("tar cf app.tar app; rm -rf app; tar xf app.tar; touch now");
    expect(await todosAt("app")).toEqual(["Ship"]);
    await call("app", "todo.done", { ids: [1] });
    expect(sh("find . -mindepth 1 -cnewer now")).toBe("");
  });
});

test("a second clone has its own todos, also when the first is gone", async () => {
  const { sh, todosAt } = await scene(`${repository("origin")}; git clone -q origin app; git clone -q origin twin`);
  sh("git clone -q app child; rm -rf app; git clone -q origin app");
  for (const clone of ["twin", "child", "app"]) expect(await todosAt(clone)).toEqual([]);
});

test("a folder keeps its todos when it becomes a repository, and loses them with its whole content", async () => {
  const { sh, todosAt } = await scene(KINDS["a plain folder"]);
  sh("git init -q app");
  expect(await todosAt("app")).toEqual(["Ship"]);
  sh("mkdir app2; mv app/.git app/* app2; git init -q app");
  expect([await todosAt("app"), await todosAt("app2")]).toEqual([[], ["Ship"]]);
});

test("two projects that swap names keep their own", async () => {
  const { sh, todosAt, call } = await scene(`${repository("app")}; ${repository("lib")}`);
  await call("lib", "todo.add", { text: "Publish" });
  sh("mv app x; mv lib app; mv x lib");
  expect([await todosAt("app"), await todosAt("lib")]).toEqual([["Publish"], ["Ship"]]);
});

test("a file goes on feeding its list after a move", async () => {
  const { sh, call, root } = await scene(KINDS["a repository"]);
  await call("app", "todo.import", { markdown: "- [ ] Parse", file: join(root, "app/TODO.md") });
  sh("mv app app2");
  const imported = await call("app2", "todo.import", { markdown: "- [ ] Draw", file: join(root, "app2/TODO.md") });
  expect(imported).toMatchObject({ id: "2", total: 1 });
});

describe("lists that 0.1.0 stored", () => {
  async function upgraded(root: string) {
    const file = join(scratchFolder(), "tactful.db");
    cpSync(new URL("../../../../test/fixtures/state/0.1.0/tactful.db", import.meta.url), file);
    const released = new Sqlite(file);
    released.prepare("UPDATE feature_rows SET part = ? WHERE part = '/project'").run([join(root, "app")]);
    released.close();
    const timeline = createTimeline({ features: [todos], store: openStore(file), open: false, project: root });
    await timeline.step(timeline.engine.startFeatures());
    return (path) => timeline.call("todo.list", {}, join(root, path));
  }

  test("follow a move that comes before they are first opened", async () => {
    const root = scratchFolder();
    execSync("mkdir app", { cwd: root });
    const todosAt = await upgraded(root);
    execSync("mv app app2; mkdir app", { cwd: root });
    expect(await todosAt("app")).toEqual([]);
    expect(await todosAt("app2")).toMatchObject([{ id: "1", status: "completed" }, { text: "Ship it 🚀" }]);
  });

  test("wait for a folder that is away, and do not go to a new one", async () => {
    const root = scratchFolder();
    execSync("mkdir away; touch away/file; sleep 0.02", { cwd: root });
    const todosAt = await upgraded(root);
    execSync("sleep 0.02; mkdir app", { cwd: root });
    expect(await todosAt("app")).toEqual([]);
    execSync("rmdir app; mv away app", { cwd: root });
    expect(await todosAt("app")).toHaveLength(2);
  });
});

test("lists that were left behind can be adopted, beside the project's own", async () => {
  const { sh, todosAt, call, root } = await scene(KINDS["a repository"]);
  const path = join(root, "app");
  await call("app", "todo.add", { text: "Tag", parent: 1 });
  expect(await call("app", "todo.stranded")).toEqual([]);
  sh(`rm -rf app; ${repository("app")}`);
  await call("app", "todo.add", { text: "Begin" });
  expect(await call("app", "todo.stranded")).toEqual([{ path, titles: ["Todo"] }]);
  await call("app", "todo.adopt", { path });
  expect(await call("app", "todo.list")).toMatchObject([{ id: "2" }, { id: "3", parent: "2" }, { id: "1" }]);
  expect(await todosAt("app")).toEqual(["Ship", "Tag", "Begin"]);
  await expect(call("app", "todo.adopt", { path })).rejects.toThrow("No todos were left behind");
});
