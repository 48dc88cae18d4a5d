import { chmodSync, existsSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emptyRepo, Repo, repoWithRemote, scratchFolder } from "../../test/support/repo.ts";
import { createGit } from "./index.ts";

describe("ctx.git", () => {
  test("answers with nothing outside a repository", async () => {
    const git = createGit(new Repo(scratchFolder()).exec);
    const answers = [git.branch(), git.head(), git.status(), git.defaultBranch(), git.forkPoint()];
    expect(await Promise.all(answers)).toEqual(answers.map(() => undefined));
    expect(await git.log()).toEqual([]);
  });

  test("knows the branch before the first commit, and none on a detached HEAD", async () => {
    const repo = emptyRepo();
    const git = createGit(repo.exec);
    expect(await git.status()).toMatchObject({ branch: "main", head: undefined });
    const id = repo.commit({ a: "a" }, { message: "First\n\nBody", at: 1_700_000_000_000 });
    repo.git("switch", "--detach");
    expect(await git.branch()).toBeUndefined();
    expect(await git.head()).toEqual({ id, at: 1_700_000_000_000, author: "Test", subject: "First" });
  });

  test("reads every kind of change, whatever the file's name", async () => {
    const repo = repoWithRemote();
    repo.commit({ "old name": "one\ntwo\n", gone: "x", "run.sh": "y" });
    repo.git("mv", "old name", "new näme");
    rmSync(repo.path("gone"));
    chmodSync(repo.path("run.sh"), 0o755);
    repo.write({ "deep/line\nbreak": "", "README.md": "edit" });
    const status = await createGit(repo.exec).status();
    expect(status?.upstream).toEqual({ name: "origin/main", ahead: 1, behind: 0 });
    expect(status?.changes).toEqual([
      { path: "README.md", kind: "modified", staged: false, unstaged: true },
      { path: "gone", kind: "deleted", staged: false, unstaged: true },
      { path: "new näme", kind: "renamed", staged: true, unstaged: false },
      { path: "run.sh", kind: "modified", staged: false, unstaged: true, modeChanged: true },
      { path: "deep/line\nbreak", kind: "untracked", staged: false, unstaged: true },
    ]);
  });

  test("leaves out untracked files where the person has told git to", async () => {
    const repo = repoWithRemote().write({ other: "" });
    repo.git("config", "status.showUntrackedFiles", "no");
    expect((await createGit(repo.exec).status())?.changes).toEqual([]);
  });

  test("measures a branch from where it left the default branch", async () => {
    const repo = repoWithRemote();
    const fork = repo.git("rev-parse", "HEAD");
    repo.git("switch", "-c", "topic");
    repo.git("mv", "README.md", "INTRO.md");
    repo.commit({ "a\tb.ts": "1\n2\n" });
    const git = createGit(repo.exec);
    expect(await git.defaultBranch()).toBe("refs/remotes/origin/main");
    expect(await git.forkPoint()).toBe(fork);
    expect(await git.diff(fork)).toEqual([
      { path: "INTRO.md", added: 0, removed: 0 },
      { path: "a\tb.ts", added: 2, removed: 0 },
    ]);
  });

  test("takes a revision that looks like an option as a revision", async () => {
    const repo = repoWithRemote();
    expect(await createGit(repo.exec).log("--output=written")).toEqual([]);
    expect(existsSync(repo.path("written"))).toBe(false);
  });

  test("neither rewrites a stale index nor runs the repository's monitor", async () => {
    const repo = repoWithRemote({ at: Date.now() - 60_000 });
    repo.git("config", "core.fsmonitor", "touch .git/monitored; false");
    utimesSync(repo.path("README.md"), new Date(5000), new Date(5000));
    const index = () => [statSync(repo.path(".git/index")).mtimeMs, readFileSync(repo.path(".git/index"))];
    const before = index();
    const git = createGit(repo.exec);
    await git.status();
    await git.diff("HEAD");
    expect(index()).toEqual(before);
    expect(existsSync(repo.path(".git/monitored"))).toBe(false);
    repo.git("status");
    expect(index()).not.toEqual(before);
    expect(existsSync(repo.path(".git/monitored"))).toBe(true);
  });
});
