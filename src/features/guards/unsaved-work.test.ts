import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { type Repo, repoWithRemote } from "../../../test/support/repo.ts";
import { createTimeline } from "../../testing/index.ts";
import { guards } from "./index.ts";

/** The commands are only judged, never run. */
async function judge(repo: Repo, { asks = [], quiet = [] }) {
  const config = { rules: { unsaved_work: { enabled: true } } };
  const timeline = createTimeline({
    features: [guards],
    project: repo.root,
    config,
    machine: { exec: () => repo.exec },
  });
  onTestFinished(() => timeline.close());
  const agent = timeline.agent();
  const asked = [];
  for (const command of [...asks, ...quiet])
    if ((await agent.request("Bash", { command })).verdict) asked.push(command);
  expect(asked).toEqual(asks);
  expect(timeline.inbox()).toEqual([]);
}

test("nothing is at stake in a clean, pushed tree, or in a file that was touched or deleted", async () => {
  const repo = repoWithRemote();
  repo.commit({ "a.ts": "a", ".gitignore": "dist\n" });
  repo.git("push");
  repo.git("branch", "merged");
  repo.write({ "a.ts": "a", "dist/out.js": "" }, Date.now() + 5000);
  rmSync(repo.path("README.md"));
  const quiet = [
    "checkout -- .",
    "restore .",
    "reset --hard",
    "reset --hard HEAD~1",
    "clean -fdx",
    "stash drop",
    "stash clear",
    "branch -D merged",
    "push --force",
  ];
  await judge(repo, { quiet: quiet.map((words) => `git ${words}`) });
});

test("uncommitted changes", async () => {
  const repo = repoWithRemote();
  repo.commit({ "src/a.ts": "a", "src/b.ts": "b", "docs/c.md": "c" });
  repo.git("branch", "other");
  repo.write({ "src/a.ts": "changed", "docs/c.md": "staged" }).git("add", "docs");
  await judge(repo, {
    asks: [
      ...[
        "git checkout -- .",
        "git checkout src/a.ts",
        "git checkout HEAD -- docs",
        "git checkout -f other",
        "git switch --discard-changes other",
      ],
      ...[
        "git restore src",
        "git restore -SW docs",
        "cd src && git restore a.ts",
        "git -C src checkout .",
        "git rm -f src/a.ts",
      ],
      ...["bash -c 'git reset --hard'", "git diff --name-only | xargs git checkout --", "git stash && git stash drop"],
    ],
    quiet: [
      ...[
        "git checkout other",
        "git checkout -b new",
        'git checkout "$branch"',
        "git checkout -- src/b.ts",
        "git checkout -- docs",
      ],
      ...[
        "git restore --staged .",
        "git reset HEAD~1",
        "git reset --soft HEAD~1",
        "git rm --cached -f src/a.ts",
        "git clean -fd",
      ],
      ...[
        "git stash && git reset --hard",
        "git commit -am wip && git checkout .",
        'echo "git reset --hard"',
        "cd /nowhere && git reset --hard",
      ],
    ],
  });
});

test("untracked files", async () => {
  const repo = repoWithRemote();
  repo.commit({ "src/a.ts": "a" });
  repo.write({ "new/idea.ts": "idea" });
  await judge(repo, {
    asks: ["git clean -fd", "git clean -xdf", "git clean -f new", "git stash && git clean -fd"],
    quiet: [
      "git clean -f",
      "git clean -nd",
      "git clean -d",
      "git clean -fdX",
      "git clean -fd src",
      "git clean -fd -e new",
      "git stash -u && git clean -fd",
      "git reset --hard",
    ],
  });
});

test("stashes, unless they have been applied", async () => {
  const repo = repoWithRemote();
  for (const text of ["first", "second"]) repo.write({ "README.md": text }).git("stash");
  repo.git("stash", "apply");
  await judge(repo, {
    asks: ["git stash drop stash@{1}", "git stash drop 1", "git stash clear"],
    quiet: ["git stash drop", "git stash drop 7", "git stash pop", "git stash list"],
  });
});

test("commits that only one branch has", async () => {
  const repo = repoWithRemote();
  repo.git("switch", "-c", "twin");
  repo.commit({ "t.ts": "t" });
  repo.git("branch", "twin2");
  repo.git("switch", "-c", "lone", "main");
  repo.commit({ "l.ts": "l" });
  repo.git("switch", "main");
  repo.commit({ "m.ts": "m" });
  await judge(repo, {
    asks: [
      "git branch -D lone",
      "git branch --delete --force lone",
      "git branch -D twin twin2",
      "git branch -f lone main",
      "git checkout -B lone",
      "git reset --hard origin/main",
    ],
    quiet: [
      "git branch -d lone",
      "git branch -D twin",
      "git branch -D absent",
      "git reset --hard",
      "git checkout -B fresh",
      "git push -f",
    ],
  });
});

test("a forced push, only over commits that nothing here replaces", async () => {
  const repo = repoWithRemote();
  repo.commit({ "a.ts": "a" });
  repo.git("push");
  repo.write({ "a.ts": "better" }).git("commit", "--amend", "-am", "Better");
  await judge(repo, { quiet: ["git push --force"] });

  const teammate = repo.teammate();
  teammate.commit({ "theirs.ts": "t" });
  teammate.git("push");
  repo.git("fetch");
  await judge(repo, {
    asks: [
      "git push --force",
      "git push -f origin main",
      "git push origin +HEAD:main",
      "git push --force-with-lease",
      "git push origin :main",
    ],
    quiet: ["git push", "git push -f --dry-run", "git push -f origin main:elsewhere"],
  });
});

test("another work tree's changes", async () => {
  const repo = repoWithRemote();
  const [dirty, clean] = [repo.worktree("-b", "a").write({ "idea.ts": "" }), repo.worktree("-b", "b")];
  await judge(repo, {
    asks: [`git worktree remove --force ${dirty.root}`, `git -C ${dirty.root} clean -f`],
    quiet: [`git worktree remove --force ${clean.root}`, `git worktree remove ${dirty.root}`],
  });
});
