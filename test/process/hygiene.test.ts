import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { HOUR } from "../../src/core/duration.ts";
import { serveOrigin } from "../support/git-server.ts";
import { ago, YESTERDAY } from "../support/hygiene.ts";
import { type Repo, repoWithRemote } from "../support/repo.ts";
import { Sandbox } from "../support/sandbox.ts";

function personIn(repo: Repo) {
  const sandbox = new Sandbox();
  const options = { cwd: repo.root };
  const inbox = (): Promise<{ id: string; rule: string }[]> => sandbox.json([], options);
  const act = async (rule: string, action: string, editor = "echo Message >") => {
    const entry = (await inbox()).find((candidate) => candidate.rule === rule);
    return sandbox.run(["act", entry?.id ?? `no ${rule}`, action], { ...options, env: { GIT_EDITOR: editor } });
  };
  return { sandbox, options, inbox, act };
}

test("takes a diverged, dirty repository to a clean one", async () => {
  const repo = repoWithRemote(YESTERDAY);
  const teammate = repo.teammate();
  teammate.commit({ theirs: "1" }, { message: "Retitle \u001b]0;window\u0007" });
  teammate.git("push");
  repo.commit({ ours: "1" }, YESTERDAY);
  repo.write({ "README.md": "edited\n", ".env": "secret\n" }, ago(2 * HOUR));
  const { inbox, act } = personIn(repo);

  expect((await act("uncommitted_changes", "review")).stdout).toMatch(/\+secret[\s\S]*\+edited/);
  expect((await act("review_incoming", "log")).stdout).toContain("Retitle \\u001b]0;window\\u0007 (Test");
  const index = readFileSync(repo.path(".git/index"));
  expect((await act("uncommitted_changes", "commit", "false")).code).toBe(1);
  expect(readFileSync(repo.path(".git/index"))).toEqual(index);

  expect((await act("uncommitted_changes", "commit")).code).toBe(0);
  expect((await act("review_incoming", "pull")).code).toBe(0);
  expect((await act("unpushed_commits", "push")).code).toBe(0);
  expect(await inbox()).toEqual([]);
  expect(repo.git("status", "--porcelain", "--branch")).toBe("## main...origin/main\n?? .env");
});

test("lists the markers and the branch's files, and `tested` clears the count", async () => {
  const repo = repoWithRemote();
  repo.commit({ "src/a.ts": "const a = 1;\n\t// TODO: b\r\n" });
  const { sandbox, options, act } = personIn(repo);
  sandbox.config(`docs.source_lines = 2
tests.remind_after_writes = 1
rules = { docs_stale.enabled = true, open_todos.enabled = true }`);
  expect((await act("open_todos", "list")).stdout).toBe("src/a.ts:2:// TODO: b\n");
  expect((await act("docs_stale", "list")).stdout).toMatch(/\+2 -0 +src\/a\.ts/);

  const stale = () => sandbox.json(["check", "tests_stale"], options);
  await sandbox.client(repo.root).call("emit", { kind: "file.written", data: { path: repo.path("src/a.ts") } });
  await expect.poll(stale).toHaveLength(1);
  expect((await sandbox.run(["tested"], options)).stdout).toBe(`Marked ${repo.root} as tested.\n`);
  expect(await stale()).toEqual([]);
  expect(await sandbox.run(["tested"], { cwd: sandbox.env.HOME })).toMatchObject({ code: 1 });
});

test("answers while the timer's poll hangs", async () => {
  const repo = repoWithRemote();
  repo.commit({}, YESTERDAY);
  const server = await serveOrigin(repo, "hung");
  const { sandbox, options, inbox } = personIn(repo);
  await sandbox.run(["watch"], options);
  await expect.poll(() => server.contacts).toBe(1);
  expect(await inbox()).toMatchObject([{ rule: "unpushed_commits" }]);
  expect(server.contacts).toBe(1);
});
