import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { LIVE_DIR } from "./support/lab.ts";

test("a cherry-pick in a reftable repository is seen as in progress, until it is aborted", async () => {
  const box = new Sandbox();
  const program = join(LIVE_DIR, "git/bin/git");
  symlinkSync(program, join(box.root, "bin/git"));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) =>
    execFileSync(program, [...identity, ...args], { cwd: box.project, env: box.env, stdio: "pipe" });
  const commit = (text) => {
    box.write("project/a.txt", text);
    git("add", ".");
    git("commit", "-m", text);
  };
  const why = async () => {
    await box.run(["check"]);
    return (await box.run(["why", "uncommitted_changes"])).stdout;
  };

  git("init", "--ref-format=reftable", "--initial-branch=main");
  commit("base");
  git("switch", "-c", "other");
  commit("theirs");
  git("switch", "main");
  commit("ours");
  expect(() => git("cherry-pick", "other")).toThrow("could not apply");
  expect(await why()).toContain("a cherry-pick is in progress");

  git("cherry-pick", "--abort");
  expect(await why()).not.toContain("in progress");
});
