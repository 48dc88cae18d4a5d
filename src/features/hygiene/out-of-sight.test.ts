import { expect, test } from "vitest";
import { ago, entryOf, perform, said, teammatePushes, watch } from "../../../test/support/hygiene.ts";
import { repoWithRemote } from "../../../test/support/repo.ts";
import { DAY } from "../../core/duration.ts";

const FORGOTTEN = "forgotten_work";
const CONFLICT = "conflict_ahead";
const lines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 12 }, (_, index) => `${changes[index] ?? `line ${index}`}\n`).join("");

test("a branch that was left is pointed out, unless it is fresh, given up or squashed", async () => {
  const repo = repoWithRemote();
  for (const [name, days] of Object.entries({ left: 2, fresh: 0, ancient: 60, squashed: 2 })) {
    repo.git("switch", "-c", name, "main");
    repo.commit({ [name]: "1" }, { at: ago(days * DAY) });
  }
  repo.git("switch", "main");
  repo.commit({ squashed: "1" }, { message: "Squashed" });
  const timeline = watch(repo);
  expect(await said(timeline, FORGOTTEN)).toEqual(["You left left with 1 commit that no remote has."]);
  expect(await perform(timeline, FORGOTTEN, "push")).toBe(0);
  expect(await said(timeline, FORGOTTEN)).toEqual([]);
});

test("commits on a detached HEAD are pointed out once, also after leaving them, and get a branch", async () => {
  const repo = repoWithRemote();
  repo.git("switch", "--detach");
  const timeline = watch(repo);
  expect(await said(timeline, FORGOTTEN)).toEqual([]);
  repo.commit({ a: "1" });
  await timeline.check(FORGOTTEN);
  const { id } = entryOf(timeline, FORGOTTEN);
  const tip = repo.commit({ a: "2" });
  repo.git("switch", "main");
  expect(await said(timeline, FORGOTTEN)).toEqual([expect.stringContaining("2 commits on a detached HEAD")]);
  expect(timeline.inbox()).toMatchObject([{ id, priority: "low" }]);
  await expect(timeline.act(id, "branch", "--force")).rejects.toThrow("cannot be the name");
  expect(await timeline.act(id, "branch", "saved")).toMatchObject({ argv: ["git", "branch", "saved", tip] });
  repo.git("branch", "saved", tip);
  expect(await said(timeline, FORGOTTEN)).toEqual([]);
});

test("a stash is pointed out after a week, quietly, and can be applied", async () => {
  const repo = repoWithRemote();
  repo.write({ "README.md": "Stashed\n" }).git("stash");
  expect(await said(watch(repo), FORGOTTEN)).toEqual([]);
  const timeline = watch(repo, { start: Date.now() + 8 * DAY });
  await timeline.advance();
  expect(entryOf(timeline, FORGOTTEN).text).toMatch(/^A stash from .* ago is still there\.$/);
  expect(timeline.told.filter(({ how }) => how === "interrupt")).toEqual([]);
  expect(await perform(timeline, FORGOTTEN, "pop")).toBe(0);
  expect(repo.read("README.md")).toBe("Stashed\n");
});

test("a conflict with the default branch is seen before any fetch, as git sees it, and leaves no trace", async () => {
  const repo = repoWithRemote();
  const files = ["same_line", "adjoining", "apart", "alike", "union"];
  repo.commit({ ...Object.fromEntries(files.map((file) => [file, lines()])), ".gitattributes": "union merge=union\n" });
  repo.git("push");
  repo.git("switch", "-c", "topic");
  repo.commit(Object.fromEntries(files.map((file) => [file, lines({ 3: "ours" })])));
  const timeline = watch(repo);
  const teammate = teammatePushes(repo, {
    ...{ same_line: lines({ 3: "theirs" }), adjoining: lines({ 4: "theirs" }), apart: lines({ 5: "theirs" }) },
    ...{ alike: lines({ 3: "ours", 9: "theirs" }), union: lines({ 3: "theirs" }) },
  });
  const before = repo.gitFolder();
  await timeline.advance();
  const { id, text } = entryOf(timeline, CONFLICT);
  expect(text).toBe("origin/main has moved, and topic would conflict with it in adjoining, same_line.");
  expect(repo.gitFolder()).toEqual(before);

  await timeline.step(timeline.engine.actions.dismiss(id));
  teammate.commit({ more: "1" });
  teammate.git("push");
  await timeline.check();
  expect(timeline.inbox().filter(({ rule }) => rule === CONFLICT)).toEqual([]);
  expect(() => repo.git("pull", "--no-rebase", "origin", "main")).toThrow();
  expect(repo.git("diff", "--name-only", "--diff-filter=U")).toBe("adjoining\nsame_line");
});

test("with review_incoming off, the remote is not asked for the default branch", async () => {
  const repo = repoWithRemote();
  repo.git("switch", "-c", "topic");
  const timeline = watch(repo, { config: { rules: { review_incoming: { enabled: false } } } });
  await timeline.check(CONFLICT);
  expect(timeline.calls.filter((call) => call.includes("ls-remote"))).toEqual([]);
});
