import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ago, entryOf, perform, said, teammatePushes, watch } from "../../../test/support/hygiene.ts";
import { type Repo, repoWithRemote, scratchFolder } from "../../../test/support/repo.ts";
import { DAY } from "../../core/duration.ts";

const EARLIER = { at: ago(3 * DAY) };
const file = (changes: Record<number, string> = {}) => ({
  code: Array.from({ length: 20 }, (_, index) => `${changes[index] ?? `line ${index}`}\n`).join(""),
});

/** On `topic`, whose one commit changes line 10 and is not pushed. */
function onTopic() {
  const repo = repoWithRemote({ at: ago(9 * DAY) });
  repo.commit(file(), { at: ago(8 * DAY) });
  repo.git("push");
  repo.git("switch", "-c", "topic");
  repo.commit(file({ 10: "mine" }), { ...EARLIER, message: "Mine" });
  return repo;
}

function squash(teammate: Repo, from: string, into = "main") {
  teammate.git("merge", "--squash", from);
  teammate.commit({}, { message: "Squashed" });
  teammate.git("push", "origin", `HEAD:refs/heads/${into}`);
}

describe("a squashed branch is quiet", () => {
  test.each(["main", "develop"])("in %s, when the lines around its change have moved on", async (into) => {
    const repo = onTopic();
    repo.git("push", "origin", "topic");
    const teammate = repo.teammate();
    teammate.commit(file({ 8: "theirs" }));
    squash(teammate, "origin/topic", into);
    repo.git("push", "origin", ":topic");
    repo.git("fetch");
    const timeline = watch(repo);
    expect(await said(timeline)).toEqual([]);
    repo.git("switch", "--detach", "main");
    expect(await said(timeline)).toEqual([]);
  });

  test("after a reviewer's edit, but not when its last commit was never pushed", async () => {
    const repo = onTopic();
    repo.git("push", "-u", "origin", "topic");
    const timeline = watch(repo);
    await timeline.check();
    const teammate = repo.teammate();
    teammate.git("switch", "topic");
    teammate.commit(file({ 10: "reviewed" }));
    teammate.git("push");
    teammate.git("switch", "main");
    squash(teammate, "topic");
    expect(await said(timeline, "conflict_ahead")).toEqual([]);
    repo.git("push", "origin", ":topic");
    repo.git("fetch");
    expect(await said(timeline)).toEqual([]);
    repo.commit(file({ 10: "mine", 15: "forgotten" }), { at: ago(2 * DAY) });
    expect(await said(timeline)).toEqual([expect.stringContaining("topic has 2 commits not pushed")]);
  });
});

test("a branch that was pushed, and then deleted unmerged, is pointed out", async () => {
  const repo = onTopic();
  repo.git("push", "origin", "topic");
  const timeline = watch(repo);
  await timeline.check();
  teammatePushes(repo).git("push", "origin", ":topic");
  repo.git("fetch", "--prune");
  expect(await said(timeline)).toEqual(["topic has 1 commit not pushed, and origin/topic no longer exists."]);
});

test.each([
  [
    ["reset", "--soft", "HEAD~"],
    ["commit", "-m", "Again"],
  ],
  [["pull", "--rebase", "origin", "main"], ["status"]],
])("after %j it does not advise a pull", async (...steps) => {
  const repo = onTopic();
  repo.git("push", "-u", "origin", "topic");
  teammatePushes(repo);
  for (const step of steps) repo.git(...step);
  expect(await said(watch(repo))).toEqual([expect.stringContaining("--force-with-lease")]);
});

test("a commit behind a teammate's does not get the advice to force", async () => {
  const repo = repoWithRemote();
  teammatePushes(repo);
  repo.git("pull");
  repo.git("reset", "--hard", "HEAD~");
  repo.commit({ a: "1" });
  expect(await said(watch(repo), "unpushed_commits")).toEqual([expect.stringContaining("pull with rebase")]);
});

test("a fetched pull request is not the person's work until they add to it", async () => {
  const repo = repoWithRemote();
  const teammate = repo.teammate();
  teammate.commit({ a: "1" }, EARLIER);
  teammate.git("push", "origin", "HEAD:refs/pull/7/head");
  repo.git("fetch", "origin", "pull/7/head:review");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([]);
  repo.git("switch", "review");
  expect(await said(timeline)).toEqual([]);
  repo.commit({ b: "1" });
  expect(await said(timeline)).toEqual(["review has 1 commit and was never pushed to origin."]);
});

test("a fork's main is quiet about what it pulled, but not about what it pushed elsewhere", async () => {
  const repo = repoWithRemote();
  const upstream = scratchFolder();
  repo.git("clone", "--bare", ".", upstream);
  repo.git("remote", "add", "upstream", upstream);
  const teammate = repo.teammate();
  teammate.commit({ a: "1" });
  teammate.git("push", upstream, "main");
  repo.git("pull", "upstream", "main");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([]);
  repo.commit({ b: "1" });
  repo.git("push", "upstream", "main");
  expect(await said(timeline)).toEqual(["main has 2 commits not pushed to origin/main."]);
});

test.each([
  ["topic", "origin/main"],
  ["main", "origin/topic"],
])("old commits that %s has just merged wait for git.push_after", async (branch, other) => {
  const repo = onTopic();
  repo.git("push", "-u", "origin", "topic");
  if (branch === "topic") {
    const teammate = repo.teammate();
    teammate.commit({ a: "1" }, EARLIER);
    teammate.git("push");
  }
  repo.git("fetch");
  repo.git("switch", branch);
  repo.git("merge", other);
  const timeline = watch(repo);
  await timeline.advance();
  expect(timeline.inbox()).toEqual([]);
  await timeline.advance("35m");
  expect(timeline.inbox()).toMatchObject([{ rule: "unpushed_commits" }]);
});

test("a stack of left branches is one nudge, and a copy from before a rebase is none", async () => {
  const repo = onTopic();
  repo.git("switch", "-c", "upper");
  repo.commit({ a: "1" }, EARLIER);
  repo.git("branch", "zcopy");
  repo.git("switch", "main");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual(["You left upper with 2 commits that no remote has."]);
  repo.commit(file({ 10: "theirs" }));
  repo.git("push");
  repo.git("rebase", "-Xtheirs", "main", "upper");
  repo.git("push", "origin", "upper");
  repo.git("switch", "main");
  expect(await said(timeline)).toEqual([]);
});

test("a squashed branch is compared only once", async () => {
  const repo = onTopic();
  repo.git("switch", "main");
  squash(repo, "topic");
  const timeline = watch(repo, { open: false });
  const comparisons = () => timeline.calls.filter((call) => call.includes("patch-id")).length;
  expect(await said(timeline, "forgotten_work")).toEqual([]);
  expect(comparisons()).toBeGreaterThan(0);
  timeline.calls.length = 0;
  expect(await said(timeline, "forgotten_work")).toEqual([]);
  expect(comparisons()).toBe(0);
});

test("a file that was never added interrupts once, even if it is ignored", async () => {
  const repo = repoWithRemote({ at: ago(9 * DAY) }).write({ "payments.ts": "1" }, ago(5 * DAY));
  for (const days of [4, 3]) repo.commit({ a: String(days) }, { at: ago(days * DAY) });
  repo.git("push");
  const timeline = watch(repo);
  await timeline.advance("100m");
  expect(timeline.told.filter(({ how }) => how === "interrupt")).toHaveLength(1);
});

test("detached commits count after a reset, but not once they had a branch", async () => {
  const repo = repoWithRemote();
  repo.git("switch", "--detach");
  repo.commit({ a: "1" });
  repo.commit({ b: "1" });
  repo.git("reset", "--hard", "HEAD~");
  const timeline = watch(repo);
  expect(await said(timeline)).toEqual([expect.stringContaining("1 commit on a detached HEAD")]);
  repo.git("switch", "-c", "named");
  repo.git("switch", "main");
  repo.git("branch", "-D", "named");
  expect(await said(timeline)).toEqual([]);
});

test("a dismissed stash stays away after a bisect, and in new work trees", async () => {
  const repo = repoWithRemote();
  repo.write({ "README.md": "Stashed\n" }).git("stash");
  const timeline = watch(repo, { start: Date.now() + 8 * DAY });
  await timeline.check();
  await timeline.step(timeline.engine.actions.dismiss(entryOf(timeline, "forgotten_work").id));
  repo.git("bisect", "start");
  await timeline.check();
  repo.git("bisect", "reset");
  repo.commit({ a: "1" });
  repo.git("push");
  for (const { root } of [repo.worktree("-b", "one"), repo.worktree("--detach")]) timeline.engine.attach(root);
  await timeline.advance();
  await timeline.check();
  expect(timeline.engine.inbox()).toEqual([]);
});

test("what was dismissed on a branch stays away after a visit to another", async () => {
  const repo = onTopic();
  teammatePushes(repo, file({ 10: "theirs" }));
  const timeline = watch(repo);
  await timeline.check();
  expect(timeline.inbox().map(({ rule }) => rule)).toEqual(["unpushed_commits", "conflict_ahead"]);
  for (const { id } of timeline.inbox()) await timeline.step(timeline.engine.actions.dismiss(id));
  repo.git("switch", "main");
  await timeline.check();
  repo.git("switch", "topic");
  await timeline.check();
  expect(timeline.inbox()).toEqual([]);
});

test.each([
  ["release/1.x", 0],
  ["7-1-stable", 0],
  ["release-notes", 1],
])("a branch that starts from %s has %i conflicts with the default branch", async (name, count) => {
  const repo = onTopic();
  repo.git("push", "origin", `topic:${name}`);
  repo.commit({ a: "1" });
  teammatePushes(repo, file({ 10: "theirs" }));
  expect(await said(watch(repo), "conflict_ahead")).toHaveLength(count);
});

test("jj's change is quiet while HEAD is still on its branch, until git commits again", async () => {
  const repo = repoWithRemote({ at: ago(9 * DAY) });
  repo.write({ ".jj/.gitignore": "/*\n", ".jj/working_copy/checkout": "", "README.md": "Edited\n" }, EARLIER.at);
  const timeline = watch(repo, { start: Date.now() + DAY });
  expect(await said(timeline, "uncommitted_changes")).toEqual([]);
  repo.commit({}, { at: Date.now() + 5000 });
  expect(await said(timeline, "uncommitted_changes")).toHaveLength(1);
});

test("no pull is offered that would undo a rewrite, also after a teammate has pushed on top", async () => {
  const repo = onTopic();
  repo.git("push", "-u", "origin", "topic");
  const teammate = repo.teammate();
  teammate.git("switch", "topic");
  teammate.commit({ a: "1" });
  teammate.git("push");
  repo.git("commit", "--amend", "-m", "Reworded");
  const timeline = watch(repo);
  expect((await said(timeline)).sort()).toEqual([
    expect.stringMatching(/^origin\/topic has 1 new commit that topic lacks\. A pull could undo your rewrite/),
    expect.stringMatching(/^topic has 1 commit not pushed .* A pull could undo your rewrite/),
  ]);
  expect(timeline.inbox().flatMap(({ actions }) => actions.map(({ id }) => id))).toEqual(["log", "log"]);
});

test("a branch that follows main is offered a rebase only until it is pushed", async () => {
  const repo = onTopic();
  repo.git("branch", "-u", "origin/main");
  teammatePushes(repo);
  const timeline = watch(repo);
  const offers = async () => {
    await timeline.check();
    return entryOf(timeline, "review_incoming").actions.map(({ id }) => id);
  };
  expect(await offers()).toEqual(["log", "pull"]);
  repo.git("push", "origin", "topic");
  expect(await offers()).toEqual(["log"]);
});

test("a pull leaves no other entry that still advises it", async () => {
  const repo = repoWithRemote(EARLIER);
  teammatePushes(repo);
  repo.commit({ ours: "1" }, EARLIER);
  const timeline = watch(repo);
  await timeline.check();
  await perform(timeline, "review_incoming", "pull");
  expect(timeline.inbox().map(({ text }) => text)).toEqual(["main has 1 commit not pushed to origin/main."]);
});

test("a branch that its remote has deleted is finished, except for what was added after its merge", async () => {
  const repo = onTopic();
  repo.git("push", "-u", "origin", "topic");
  repo.git("switch", "-c", "closed", "main");
  for (const a of ["1", "2"]) repo.commit({ a }, EARLIER);
  repo.git("push", "-u", "origin", "closed");
  squash(repo.teammate(), "origin/topic");
  repo.git("push", "origin", ":topic", ":closed");
  repo.git("switch", "topic");
  repo.commit({ extra: "1" }, { at: ago(2 * DAY) });
  repo.git("switch", "main");
  repo.git("pull");
  expect(await said(watch(repo))).toEqual(["You left topic with 1 commit that no remote has."]);
});

describe("in a fork whose main follows the project", () => {
  function fork() {
    const repo = onTopic();
    const [teammate, copy] = [repo.teammate(), scratchFolder()];
    repo.git("clone", "--bare", "--single-branch", "--branch=main", ".", copy);
    repo.git("remote", "rename", "origin", "upstream");
    repo.git("remote", "add", "--fetch", "origin", copy);
    repo.git("branch", "-u", "upstream/main");
    return { repo, teammate };
  }

  test("a new branch is pushed to the fork", async () => {
    const { repo } = fork();
    const timeline = watch(repo);
    expect(await said(timeline)).toEqual(["topic has 1 commit and was never pushed to origin."]);
    await perform(timeline, "unpushed_commits", "push");
    expect(["origin", "upstream"].map((remote) => repo.git("ls-remote", remote, "topic") !== "")).toEqual([
      true,
      false,
    ]);
  });

  test("a conflict with the project is seen", async () => {
    const { repo, teammate } = fork();
    teammate.commit(file({ 10: "theirs" }));
    teammate.git("push");
    expect(await said(watch(repo), "conflict_ahead")).toEqual([expect.stringMatching(/^upstream\/main has moved/)]);
  });
});

test("an action in a work tree that was removed is refused, and breaks no rule", async () => {
  const repo = onTopic();
  const timeline = watch(repo);
  await timeline.check();
  rmSync(repo.root, { recursive: true });
  await expect(perform(timeline, "unpushed_commits", "push")).rejects.toThrow("is gone");
  expect(timeline.inbox().filter(({ rule }) => rule === "health")).toEqual([]);
});
