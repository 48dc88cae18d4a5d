import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { peekBranch } from "../../src/git/head.ts";
import { Sandbox } from "../support/sandbox.ts";
import { LIVE_DIR } from "./support/lab.ts";

function repository(...options) {
  const box = new Sandbox();
  const program = join(LIVE_DIR, "git/bin/git");
  symlinkSync(program, join(box.root, "bin/git"));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const feed = (input, ...args) =>
    execFileSync(program, [...identity, ...args], { cwd: box.project, env: box.env, stdio: "pipe", input });
  const git = (...args) => feed("", ...args);
  const commit = (text) => {
    box.write("project/a.txt", text);
    git("add", ".");
    git("commit", "-m", text);
  };
  const conflict = () => {
    commit("base");
    git("switch", "-c", "other");
    commit("theirs");
    git("switch", "main");
    commit("ours");
    expect(() => git("cherry-pick", "other")).toThrow("could not apply");
  };
  git("init", "--ref-format=reftable", "--initial-branch=main", ...options);
  return { box, git, feed, commit, conflict };
}

test("a cherry-pick in a reftable repository is seen as in progress, until it is aborted", async () => {
  const { box, git, conflict } = repository();
  const why = async () => {
    await box.run(["check"]);
    return (await box.run(["why", "uncommitted_changes"])).stdout;
  };

  conflict();
  expect(await why()).toContain("a cherry-pick is in progress");

  git("cherry-pick", "--abort");
  expect(await why()).not.toContain("in progress");
});

test("a guard for one branch holds on that branch of a reftable repository", async () => {
  const { box, git, commit } = repository();
  box.write(
    "project/.tactful/rules/main.md",
    "---\non: tool.requested\nif:\n  command: git commit\n  branch: main\nverdict: deny\n---\nMake a branch.\n",
  );
  await box.trust();
  const verdict = async () => (await box.run(["rule", "try", "--command", "git commit"])).stdout;

  commit("base");
  expect(await verdict()).toContain("main: deny");
  git("switch", "-c", "topic");
  expect(await verdict()).not.toContain("deny");
});

describe.each(["sha1", "sha256"])("the branch of a reftable repository with %s hashes", (hash) => {
  const hashed = () => repository(`--object-format=${hash}`);

  test("is known before the first commit, follows each switch, and is none while HEAD is detached", () => {
    const { box, git, commit } = hashed();
    expect(peekBranch(box.project)).toBe("main");
    commit("base");
    for (const name of ["topic", "修正/größe", `long/${"x".repeat(300)}`]) {
      git("switch", "-c", name);
      commit(name);
      expect(peekBranch(box.project)).toBe(name);
    }
    git("switch", "--detach");
    expect(peekBranch(box.project)).toBeUndefined();
  });

  test("is found behind the refs of a conflict and among thousands of others, packed or not", () => {
    const { box, git, feed, conflict } = hashed();
    conflict();
    feed(Array.from({ length: 3000 }, (_, n) => `create refs/tags/v${n} HEAD\n`).join(""), "update-ref", "--stdin");
    expect(peekBranch(box.project)).toBe("main");
    git("pack-refs");
    expect(peekBranch(box.project)).toBe("main");
    git("cherry-pick", "--abort");
    expect(peekBranch(box.project)).toBe("main");
  });

  test("is each work tree's own", () => {
    const { box, git, commit } = hashed();
    const linked = join(box.root, "linked");
    commit("base");
    git("worktree", "add", "-b", "topic", linked);
    expect([peekBranch(box.project), peekBranch(linked)]).toEqual(["main", "topic"]);
  });
});
