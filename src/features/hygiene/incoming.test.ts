import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { serveOrigin } from "../../../test/support/git-server.ts";
import { ago, entryOf, perform, said, teammatePushes, watch, YESTERDAY } from "../../../test/support/hygiene.ts";
import { Repo, repoWithRemote, scratchFolder } from "../../../test/support/repo.ts";
import { HOUR } from "../../core/duration.ts";

const RULE = "review_incoming";
const count = (calls: string[], command: string) => calls.filter((call) => call.includes(` ${command} --`)).length;
const ALONE = {
  tick_interval: "10m",
  rules: { uncommitted_changes: { enabled: false }, unpushed_commits: { enabled: false } },
};

test("finds a teammate's commit at the next git.fetch_interval, and pulls it", async () => {
  const repo = repoWithRemote();
  const timeline = watch(repo, { config: { git: { fetch_interval: "10m" } } });
  await timeline.advance();
  teammatePushes(repo);
  await timeline.advance("9m");
  expect(timeline.told).toEqual([]);
  await timeline.advance("1m");
  expect(timeline.told).toMatchObject([{ how: "interrupt", text: "origin/main has 1 new commit that main lacks." }]);
  await perform(timeline, RULE, "pull");
  expect(repo.read("theirs")).toBe("1");
  expect(count(timeline.calls, "ls-remote")).toBe(2);
  expect(await said(timeline)).toEqual([]);
});

test("downloads stay out of the repository, replace one another, and go once the person has the commits", async () => {
  const repo = repoWithRemote();
  const teammate = repo.teammate();
  const before = repo.gitFolder();
  const timeline = watch(repo, { config: ALONE });
  const packs = () =>
    readdirSync(timeline.stateFolder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".pack"));
  for (const commits of [1, 2, 3]) {
    teammate.commit({ theirs: String(commits) });
    teammate.git("push");
    await timeline.advance(commits > 1 ? "30m" : "1m");
    expect(entryOf(timeline, RULE).text).toContain(`has ${commits} new`);
  }
  expect([repo.gitFolder(), packs().length]).toEqual([before, 2]);
  repo.git("pull");
  await timeline.advance("1h");
  expect(packs()).toEqual([]);
});

test("with git.auto_fetch off, it goes by the person's own fetches", async () => {
  const repo = repoWithRemote();
  teammatePushes(repo);
  const timeline = watch(repo, { config: { git: { auto_fetch: false } } });
  expect(await said(timeline)).toEqual([]);
  repo.git("fetch");
  expect(await said(timeline)).toHaveLength(1);
  expect(count(timeline.calls, "ls-remote")).toBe(0);
});

test("a push with lease is still refused after the check has seen the teammate's commit", async () => {
  const repo = repoWithRemote();
  teammatePushes(repo);
  repo.git("commit", "--amend", "-m", "Reworded");
  expect(await said(watch(repo), RULE)).toHaveLength(1);
  expect(() => repo.git("push", "--force-with-lease")).toThrow("stale info");
});

test("three work trees share one fetch and one nudge, which passes on when its tree has pulled", async () => {
  const repo = repoWithRemote();
  const trees = [repo, ...["one", "two"].map((name) => repo.worktree("-b", name, "origin/main"))];
  teammatePushes(repo);
  const timeline = watch(repo, { config: ALONE });
  for (const { root } of trees) timeline.engine.attach(root);
  await timeline.advance();
  expect([count(timeline.calls, "ls-remote"), count(timeline.calls, "fetch"), timeline.told.length]).toEqual([1, 1, 1]);
  const first = timeline.engine.inbox()[0]?.project;
  trees.find(({ root }) => root === first)?.git("pull");
  await timeline.advance("30m");
  expect(count(timeline.calls, "ls-remote")).toBe(2);
  expect(timeline.engine.inbox().map(({ project }) => project === first)).toEqual([false]);
});

test.each(["--depth=1", "--filter=blob:none"])("every git rule works in a clone made with %s", async (flag) => {
  const source = repoWithRemote();
  const remote = new Repo(source.git("remote", "get-url", "origin"));
  remote.git("config", "uploadpack.allowFilter", "true");
  source.git("switch", "-c", "topic");
  source.commit({ "README.md": "rewritten" });
  source.git("push", "origin", "topic");
  const clone = new Repo(scratchFolder());
  clone.git("clone", flag, "--branch=topic", `file://${remote.root}`, ".");
  source.commit({ later: "1" });
  source.git("push", "origin", "topic");
  const timeline = watch(clone, { config: { rules: { docs_stale: { enabled: true } } } });
  expect(await said(timeline)).toEqual(["origin/topic has 1 new commit that topic lacks."]);
  expect(await perform(timeline, RULE, "pull")).toBe(0);
  source.git("push", "origin", ":topic");
  clone.git("update-ref", "-d", "refs/remotes/origin/topic");
  await expect(timeline.check()).resolves.not.toContainEqual(expect.objectContaining({ rule: RULE }));
});

describe("a diverged, dirty repository", () => {
  async function diverged(theirs: Record<string, string>) {
    const repo = repoWithRemote(YESTERDAY);
    repo.commit({ "list.txt": "1\n2\n3\n4\n5\n6\n" }, YESTERDAY);
    repo.git("push");
    teammatePushes(repo, theirs);
    repo.commit({ ours: "1" }, YESTERDAY);
    repo.write({ "list.txt": "one\n2\n3\n4\n5\n6\n" }, ago(2 * HOUR));
    const timeline = watch(repo);
    await timeline.advance();
    await timeline.check();
    return { repo, timeline };
  }

  test("gets advice that works in the order given", async () => {
    const { repo, timeline } = await diverged({ "list.txt": "1\n2\n3\n4\n5\nsix\n" });
    const [first, ...others] = timeline.inbox();
    expect(first?.rule).toBe("uncommitted_changes");
    expect(others).toHaveLength(2);
    for (const { text, actions } of others) {
      expect(text).toContain("First commit your changes, then pull with rebase, then push.");
      expect(actions.map(({ id }) => id)).toEqual(["log", "pull"]);
    }
    await expect(perform(timeline, RULE, "pull")).rejects.toThrow("Commit or stash");
    repo.git("commit", "-am", "Mine");
    expect(await perform(timeline, RULE, "pull")).toBe(0);
    await timeline.check();
    expect(await perform(timeline, "unpushed_commits", "push")).toBe(0);
    expect(await said(timeline)).toEqual([]);
  });

  test("can pull at once when nothing clashes, and keeps its edits", async () => {
    const { repo, timeline } = await diverged({ theirs: "1" });
    expect(await perform(timeline, RULE, "pull")).toBe(0);
    expect([repo.git("status", "--porcelain"), repo.git("stash", "list")]).toEqual(["M list.txt", ""]);
  });

  test("is not told to push by a check that ran while the poll was finding the new commit", async () => {
    const repo = repoWithRemote();
    repo.commit();
    const timeline = watch(repo, { open: false });
    teammatePushes(repo);
    await timeline.check();
    expect(entryOf(timeline, "unpushed_commits").actions.map(({ id }) => id)).toEqual(["log", "pull"]);
  });
});

describe("a remote that does not answer", () => {
  test("one that needs a login is asked once, and gives one item, until the person retries", async () => {
    const repo = repoWithRemote();
    teammatePushes(repo);
    const server = await serveOrigin(repo, "login");
    const timeline = watch(repo, { config: ALONE });
    timeline.engine.attach(repo.worktree("-b", "other", "origin/main").root);
    await timeline.advance("95m");
    await timeline.check();
    expect(server.contacts).toBe(1);
    const [entry, ...others] = timeline.engine.inbox();
    expect([entry?.text, others]).toEqual([expect.stringContaining("Remote state unknown: origin needs a login"), []]);
    expect(timeline.told.filter(({ how }) => how === "interrupt")).toHaveLength(1);

    server.mode = "open";
    const id = entry?.id ?? "";
    expect(await timeline.act(id, "retry")).toMatchObject({ argv: ["git", "ls-remote", "--", "origin", "HEAD"] });
    await timeline.step(timeline.engine.actions.finish(id, true));
    await timeline.advance("30m");
    expect(timeline.engine.inbox()).toMatchObject([{ text: expect.stringContaining("1 new commit") }]);
  });

  test("the person's own fetch counts as a retry", async () => {
    const repo = repoWithRemote();
    const server = await serveOrigin(repo, "login");
    const timeline = watch(repo, { open: false });
    expect(await said(timeline)).toHaveLength(1);
    server.mode = "open";
    expect(await said(timeline)).toHaveLength(1);
    await repo.exec(["git", "fetch"]);
    expect(await said(timeline)).toEqual([]);
  });

  test("one that is down is asked ever less often, and is news only after a day", async () => {
    const repo = repoWithRemote();
    const server = await serveOrigin(repo, "down");
    const timeline = watch(repo, { config: ALONE });
    await timeline.advance("7h");
    expect([server.contacts, timeline.told]).toEqual([4, []]);
    await timeline.advance("20h");
    expect(timeline.inbox()).toMatchObject([{ text: "Remote state unknown: origin has not answered for over a day." }]);
    server.mode = "open";
    expect(await said(timeline)).toEqual([]);
  });

  test("a forced check gives up on one that hangs, and the next does not try", async () => {
    const repo = repoWithRemote();
    const server = await serveOrigin(repo, "hung");
    const timeline = watch(repo, { open: false });
    expect([await said(timeline), await said(timeline), server.contacts]).toEqual([[], [], 1]);
    expect(timeline.why(RULE)[0]?.reason).toContain("origin did not answer");
  });
});
