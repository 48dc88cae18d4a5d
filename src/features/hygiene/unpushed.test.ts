import { describe, expect, test } from "vitest";
import { entryOf, perform, said, teammatePushes, watch, YESTERDAY } from "../../../test/support/hygiene.ts";
import { Repo, repoWithRemote, scratchFolder } from "../../../test/support/repo.ts";

const RULE = "unpushed_commits";
const onRemote = (repo: Repo, branch: string, remote = "origin") =>
  repo.git("ls-remote", remote, `refs/heads/${branch}`).split("\t")[0];

test("speaks of a commit after git.push_after, or at once when asked, pushes it, and is then quiet", async () => {
  const repo = repoWithRemote();
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([]);
  const head = repo.commit();
  await timeline.advance("25m");
  expect(timeline.inbox()).toEqual([]);
  expect(await said(watch(repo))).toHaveLength(1);
  await timeline.advance("10m");
  expect(timeline.told).toMatchObject([{ how: "interrupt", text: "main has 1 commit not pushed to origin/main." }]);
  await perform(timeline, RULE, "push");
  expect(onRemote(repo, "main")).toBe(head);
  await timeline.advance("5m");
  expect(timeline.inbox()).toEqual([]);
});

test("push refuses a commit that it was not offered for", async () => {
  const repo = repoWithRemote();
  repo.commit({}, YESTERDAY);
  const timeline = watch(repo);
  await timeline.advance();
  repo.commit();
  await expect(perform(timeline, RULE, "push")).rejects.toThrow("changed since");
});

test.each([
  ["with no upstream", ["--no-track"]],
  ["that follows origin/main", ["--track"]],
])("a new branch %s is pushed under its own name", async (_, flags) => {
  const repo = repoWithRemote();
  const main = onRemote(repo, "main");
  repo.git("switch", "-c", "topic", ...flags, "origin/main");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([]);
  const head = repo.commit();
  expect(await said(timeline)).toEqual(["topic has 1 commit and was never pushed to origin."]);
  await perform(timeline, RULE, "push");
  expect([onRemote(repo, "topic"), onRemote(repo, "main")]).toEqual([head, main]);
  expect(await said(timeline)).toEqual([]);
});

test("pushes to the fork that remote.pushDefault names", async () => {
  const repo = repoWithRemote();
  const fork = new Repo(scratchFolder());
  fork.git("init", "--bare");
  repo.git("remote", "add", "fork", fork.root);
  repo.git("config", "remote.pushDefault", "fork");
  const head = repo.commit({}, YESTERDAY);
  const timeline = watch(repo);
  await timeline.advance();
  await perform(timeline, RULE, "push");
  expect(onRemote(repo, "main", "fork")).toBe(head);
  expect(await said(timeline)).toEqual([]);
});

test("does not nag for ever in a single-branch clone", async () => {
  const repo = repoWithRemote();
  repo.git("remote", "set-branches", "origin", "main");
  repo.git("switch", "-c", "topic");
  repo.commit({}, YESTERDAY);
  const timeline = watch(repo);
  await timeline.advance();
  await perform(timeline, RULE, "push");
  expect(await said(timeline)).toEqual([]);
});

test.each([
  ["--no-track", ["topic has 1 commit and no upstream on origin."]],
  ["--track", []],
])("a single-branch clone does not call a pushed %s branch never pushed", async (flag, texts) => {
  const repo = repoWithRemote();
  repo.git("remote", "set-branches", "origin", "main");
  repo.git("switch", "-c", "topic", flag, "origin/main");
  repo.commit();
  repo.git("push", "origin", "topic");
  expect(await said(watch(repo))).toEqual(texts);
});

test("a branch pushed without --set-upstream is quiet once it is squashed and deleted, until there is new work", async () => {
  const repo = repoWithRemote();
  repo.git("switch", "-c", "topic");
  repo.commit({ a: "1\n" });
  repo.commit({ b: "1\n" });
  repo.git("push", "origin", "topic");
  const timeline = watch(repo);
  await timeline.advance();
  const teammate = repo.teammate();
  teammate.git("merge", "--squash", "origin/topic");
  teammate.commit();
  teammate.git("push", "origin", "main", ":topic");
  repo.git("fetch", "--prune");
  await timeline.advance("10m");
  expect(timeline.told).toEqual([]);
  repo.commit({ c: "1" });
  expect(await said(timeline)).toEqual(["topic has 3 commits not pushed, and origin/topic no longer exists."]);
});

test("does not push a commit that names a submodule's unpushed one", async () => {
  const repo = repoWithRemote();
  const library = repo.submodule("library");
  library.commit({ a: "1" });
  repo.git("commit", "-am", "Bump");
  const timeline = watch(repo);
  await timeline.check();
  expect(await perform(timeline, RULE, "push")).not.toBe(0);
  library.git("push");
  expect(await perform(timeline, RULE, "push")).toBe(0);
});

describe("an upstream that is gone", () => {
  function deletedBranch(merge: string[]) {
    const repo = repoWithRemote();
    repo.git("switch", "-c", "topic");
    repo.commit({ a: "1\n" });
    repo.commit({ b: "1\n" });
    repo.git("push", "-u", "origin", "topic");
    const teammate = teammatePushes(repo);
    if (merge.length > 0) teammate.git(...merge);
    teammate.commit();
    teammate.commit({ a: "edited later\n" });
    teammate.git("push", "origin", "main", ":topic");
    return repo;
  }

  test.each([
    [["merge", "origin/topic"]],
    [["merge", "--squash", "origin/topic"]],
    [["cherry-pick", "..origin/topic"]],
  ])("is quiet after %j, pruned or not, until there is new work", async (merge) => {
    const repo = deletedBranch(merge);
    const timeline = watch(repo);
    expect(await said(timeline)).toEqual([]);
    repo.git("fetch", "--prune");
    expect(await said(timeline)).toEqual([]);
    repo.commit({ c: "1" });
    expect(await said(timeline, RULE)).toEqual([expect.stringContaining("origin/topic does not exist")]);
  });

  test("speaks when the work was never merged", async () => {
    const repo = deletedBranch([]);
    repo.git("fetch", "--prune");
    const timeline = watch(repo);
    expect(await said(timeline, RULE)).toEqual([
      "topic has 2 commits not pushed, and its upstream origin/topic does not exist.",
    ]);
    expect(await perform(timeline, RULE, "push")).toBe(0);
  });
});

test("after an amend, it advises neither a pull nor a push that would fail", async () => {
  const repo = repoWithRemote();
  repo.git("commit", "--amend", "-m", "Reworded");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([expect.stringContaining("--force-with-lease")]);
  expect(entryOf(timeline, RULE).actions).toMatchObject([{ id: "log" }]);
});

test("work trees with the very same commits get one nudge", async () => {
  const repo = repoWithRemote();
  repo.commit({}, YESTERDAY);
  const timeline = watch(repo);
  const trees = [repo.worktree("-b", "one"), repo.worktree("-b", "two")];
  for (const { root } of trees) timeline.engine.attach(root);
  await timeline.advance();
  expect(timeline.engine.inbox()).toHaveLength(1);
  for (const tree of trees) tree.commit({ [tree.git("branch", "--show-current")]: "1" });
  await timeline.advance("10m");
  expect(timeline.engine.inbox()).toHaveLength(3);
});
