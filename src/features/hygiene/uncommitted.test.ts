import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ago, entryOf, said, teammatePushes, watch, YESTERDAY } from "../../../test/support/hygiene.ts";
import { emptyRepo, Repo, repoWithRemote, scratchFolder } from "../../../test/support/repo.ts";
import { HOUR } from "../../core/duration.ts";

const RULE = "uncommitted_changes";
const neglected = () => repoWithRemote(YESTERDAY).write({ "README.md": "edit" }, ago(3 * HOUR));

describe("the age of work", () => {
  test("a fresh edit on yesterday's commit is quiet for an hour, however often it is saved", async () => {
    const repo = repoWithRemote(YESTERDAY).write({ "README.md": "edit" });
    const timeline = watch(repo);
    await timeline.advance("55m");
    expect(timeline.told).toEqual([]);
    expect(timeline.why(RULE)[0]?.reason).toContain("git.commit_after is 1h");
    repo.write({ "README.md": "again" }, timeline.clock.now());
    await timeline.advance("5m");
    expect(timeline.told).toMatchObject([{ how: "interrupt", text: "1 file uncommitted on main for 1h: README.md." }]);
    repo.git("commit", "-am", "Done");
    await timeline.advance("5m");
    expect(timeline.inbox().map(({ rule }) => rule)).toEqual(["unpushed_commits"]);
  });

  test("an old edit is quiet just after a commit", async () => {
    const repo = neglected();
    repo.commit({ other: "1" });
    expect(await said(watch(repo), RULE)).toEqual([]);
  });

  test.each([
    ["deletion", (repo: Repo) => rmSync(repo.path("README.md"))],
    ["rename", (repo: Repo) => repo.git("mv", "README.md", "INTRO.md")],
    ["new mode", (repo: Repo) => chmodSync(repo.path("README.md"), 0o755)],
  ])("a %s ages from when it was made", async (_, change) => {
    const repo = repoWithRemote(YESTERDAY);
    change(repo);
    const timeline = watch(repo, { open: false });
    expect(await said(timeline, RULE)).toEqual([]);
    await timeline.advance("61m");
    expect(await said(timeline, RULE)).toHaveLength(1);
  });

  test("an untracked file is scratch once two commits have passed it by", async () => {
    const repo = repoWithRemote(YESTERDAY).write({ "notes/today.txt": "1" }, ago(5 * HOUR));
    repo.commit({ a: "1" }, { at: ago(4 * HOUR) });
    const timeline = watch(repo, { open: false });
    expect(await said(timeline, RULE)).toEqual(["1 file uncommitted on main for 4h: notes/today.txt."]);
    repo.commit({ b: "1" }, { at: ago(3 * HOUR) });
    expect(await said(timeline, RULE)).toEqual([]);
  });

  test("commits that a pull brought do not make an untracked file scratch", async () => {
    const repo = repoWithRemote(YESTERDAY).write({ "new.ts": "1" }, ago(HOUR));
    teammatePushes(repo, { a: "1" });
    teammatePushes(repo, { b: "1" });
    repo.git("pull");
    expect(await said(watch(repo, { start: Date.now() + 2 * HOUR }), RULE)).toHaveLength(1);
  });

  test("a dismissed nudge stays away through more edits, until HEAD moves", async () => {
    const repo = neglected();
    const timeline = watch(repo, { config: { rules: { unpushed_commits: { enabled: false } } } });
    await timeline.advance();
    await timeline.dismiss(entryOf(timeline, RULE).id);
    repo.write({ "README.md": "more", another: "1" });
    await timeline.advance("1h");
    expect(timeline.inbox()).toEqual([]);
    repo.commit({ third: "1" });
    await timeline.advance("10m");
    expect(timeline.inbox()).toHaveLength(1);
  });

  test("it returns when the work has grown much, and again when it has aged much", async () => {
    const repo = neglected();
    const timeline = watch(repo, { open: false });
    const dismiss = async () => {
      await timeline.check(RULE);
      await timeline.dismiss(entryOf(timeline, RULE).id);
      await timeline.advance("1h");
      await timeline.check(RULE);
      expect(timeline.inbox()).toEqual([]);
    };
    await dismiss();
    repo.write(Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`file${index}`, "1"])));
    await dismiss();
    await timeline.advance("24h");
    await dismiss();
  });

  test("with no editor open, saving again does not reset the age", async () => {
    const repo = neglected();
    const timeline = watch(repo, { open: false });
    expect(await said(timeline, RULE)).toHaveLength(1);
    repo.write({ "README.md": "again" });
    expect(await said(timeline, RULE)).toEqual(["1 file uncommitted on main for 3h: README.md."]);
  });

  test("a source file that commits passed by is pointed out once", async () => {
    const repo = repoWithRemote(YESTERDAY).write({ "payments.ts": "1" }, ago(5 * HOUR));
    for (const hours of [4, 3]) repo.commit({ a: String(hours) }, { at: ago(hours * HOUR) });
    const timeline = watch(repo, { open: false });
    expect(await said(timeline, RULE)).toEqual(["1 source file never added to git: payments.ts."]);
    await timeline.dismiss(entryOf(timeline, RULE).id);
    repo.commit({ a: "2" }, { at: ago(2 * HOUR) });
    await timeline.advance("48h");
    await timeline.check(RULE);
    expect(timeline.inbox()).toEqual([]);
  });
});

describe("awkward repositories", () => {
  test("a colocated jj repository", async () => {
    const repo = neglected().write({ ".jj/.gitignore": "/*\n" });
    repo.git("switch", "--detach");
    expect(await said(watch(repo), RULE)).toEqual([]);
  });

  test("more files than git's output may list", async () => {
    const repo = neglected();
    const folder = Array(4).fill("d".repeat(200)).join("/");
    repo.write(Object.fromEntries(Array.from({ length: 10_500 }, (_, index) => [`${folder}/${index}`, ""])));
    expect(await said(watch(repo, { open: false }), RULE)).toEqual([
      expect.stringMatching(/^Over [\d,]+ files .* and more\.$/),
    ]);
  });

  test("no commits and no remote", async () => {
    const repo = emptyRepo().write({ "a\u001b[2J": "1" }, ago(2 * HOUR));
    expect(await said(watch(repo))).toEqual(["1 file uncommitted on main for 2h: a\\u001b[2J."]);
  });

  test("no repository", async () => {
    const timeline = watch(new Repo(scratchFolder()).write({ "package.json": "{}" }));
    expect(await said(timeline)).toEqual([]);
    expect(timeline.why(RULE)[0]?.reason).toContain("not a git work tree");
  });

  test("a detached HEAD", async () => {
    const repo = neglected();
    repo.git("switch", "--detach");
    repo.commit({ a: "1" }, YESTERDAY);
    expect(await said(watch(repo), RULE)).toEqual(["1 file uncommitted on a detached HEAD for 3h: README.md."]);
  });

  test.each(["merge", "rebase", "cherry-pick"])("a %s in progress silences every rule", async (operation) => {
    const repo = repoWithRemote(YESTERDAY);
    teammatePushes(repo, { "README.md": "theirs" });
    repo.commit({ "README.md": "ours" }, YESTERDAY);
    repo.git("fetch");
    expect(() => repo.git(operation, "origin/main")).toThrow();
    const timeline = watch(repo, { start: Date.now() + 2 * HOUR });
    expect(await said(timeline)).toEqual([]);
    expect(timeline.why(RULE)[0]?.reason).toContain(`a ${operation} is in progress`);
  });

  test("conflicts from a stash get no offer to commit", async () => {
    const repo = neglected();
    repo.git("stash");
    repo.commit({ "README.md": "other" });
    expect(() => repo.git("stash", "pop")).toThrow();
    const timeline = watch(repo, { start: Date.now() + 2 * HOUR });
    await timeline.advance();
    expect(entryOf(timeline, RULE)).toMatchObject({
      text: expect.stringContaining("Resolve the conflicts"),
      actions: [{ id: "review" }],
    });
  });

  test("a submodule counts when it moves forward, and a nested work tree never", async () => {
    const repo = repoWithRemote(YESTERDAY);
    const library = repo.submodule("library", YESTERDAY).write({ "README.md": "edit" }, ago(2 * HOUR));
    repo.git("worktree", "add", "trees/agent");
    const timeline = watch(repo, { start: Date.now() + 2 * HOUR });
    expect(await said(timeline, RULE)).toEqual([]);
    expect(await said(watch(library), RULE)).toHaveLength(1);
    library.git("commit", "-am", "Forward");
    expect(await said(timeline, RULE)).toEqual([expect.stringContaining(": library.")]);
  });
});

describe("with an agent", () => {
  test("nudges wait for the turn's end, and go to the person", async () => {
    const repo = repoWithRemote(YESTERDAY);
    const timeline = watch(repo);
    const agent = timeline.agent();
    await agent.prompt();
    repo.commit({ a: "1" }, YESTERDAY);
    repo.write({ "README.md": "edit" }, ago(2 * HOUR));
    await timeline.advance("6m");
    expect(timeline.told).toEqual([]);
    await agent.stop();
    await timeline.advance("1m");
    expect(timeline.told.map(({ rule }) => rule).sort()).toEqual([RULE, "unpushed_commits"]);
    await agent.prompt();
    expect(agent.deliveries).toEqual([]);
    await expect(timeline.act(entryOf(timeline, RULE).id, "commit")).rejects.toThrow("turn is running");
  });

  test("a scratch file that predates the conversation is silent once the agent has committed", async () => {
    const repo = repoWithRemote(YESTERDAY).write({ "scratch.txt": "1" }, ago(10 * 60_000));
    const timeline = watch(repo);
    const agent = timeline.agent();
    await agent.prompt();
    repo.commit({ "work.ts": "1" }, { at: timeline.clock.now() });
    await agent.stop();
    await timeline.advance("65m");
    expect(await said(timeline, RULE)).toEqual([]);
    repo.write({ "forgotten.ts": "1" }, timeline.clock.now() - HOUR);
    expect(await said(timeline, RULE)).toEqual(["1 file uncommitted on main for 1h: forgotten.ts."]);
  });
});

test.each([
  ["another branch", (repo: Repo) => repo.git("switch", "-c", "other")],
  ["another changed file", (repo: Repo) => repo.write({ added: "1" }).git("add", "added")],
])("commit refuses after %s", async (_, change) => {
  const repo = neglected();
  const timeline = watch(repo);
  await timeline.advance();
  const { id } = entryOf(timeline, RULE);
  change(repo);
  await expect(timeline.act(id, "commit")).rejects.toThrow("changed since");
  expect(await timeline.act(entryOf(timeline, RULE).id, "commit")).toHaveProperty("argv");
});

test("the rules share one snapshot an interval, however many clients are open", async () => {
  const repo = neglected();
  const timeline = watch(repo, { config: { rules: { docs_stale: { enabled: true } } } });
  for (let client = 0; client < 5; client++) timeline.engine.attach(repo.root);
  await timeline.advance("9m");
  expect(timeline.calls.filter((call) => call.includes(" status --porcelain"))).toHaveLength(2);
});

test("none of 100 commits fails while the rules poll", async () => {
  const repo = repoWithRemote();
  const timeline = watch(repo);
  const script = "for n in $(seq 100); do echo $n > file && git add file && git commit -qm $n || exit 1; done";
  let isDone = false;
  const commits = repo.exec(["sh", "-c", script]).finally(() => {
    isDone = true;
  });
  while (!isDone) await timeline.check();
  expect(await commits).toMatchObject({ code: 0, stderr: "" });
});
