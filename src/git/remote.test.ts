import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { serveOrigin } from "../../test/support/git-server.ts";
import { type Repo, repoWithRemote, scratchFolder } from "../../test/support/repo.ts";
import { readConfig } from "./config.ts";
import { readConnection } from "./connection.ts";
import { quietGit } from "./quiet.ts";
import { askRemote, borrowing } from "./remote.ts";

const MAIN = "refs/heads/main";

async function ask(repo: Repo, patience = 30_000) {
  const run = quietGit(repo.exec);
  const connection = await readConnection(run, await readConfig(run));
  const folders = { fresh: `${scratchFolder()}/a: "b"` };
  return askRemote(run, { remote: "origin", refs: [MAIN, "refs/heads/gone"], connection, folders, patience });
}

function script(repo: Repo, name: string, body: string) {
  repo.write({ [`.git/${name}`]: `#!/bin/sh\n${body}\n` });
  chmodSync(repo.path(`.git/${name}`), 0o755);
  return repo.path(`.git/${name}`);
}

test("downloads a teammate's commit and changes nothing in the repository", async () => {
  const repo = repoWithRemote();
  const teammate = repo.teammate();
  const tip = teammate.commit({ theirs: "1" });
  teammate.git("tag", "v1");
  teammate.git("push", "--tags", "origin", "main");
  script(repo, "hooks/reference-transaction", "touch .git/hooked");
  const before = repo.gitFolder();
  const answer = await ask(repo);
  expect(answer).toMatchObject({ tips: { [MAIN]: tip } });
  expect(repo.gitFolder()).toEqual(before);
  const shown = await repo.exec(["git", "show", `${tip}:theirs`], { env: borrowing([answer.objects]) });
  expect(shown.stdout).toBe("1");
});

test.each([
  ["credential.helper", "secret", { tips: { [MAIN]: expect.any(String) } }],
  ["credential.helper", "expired", { failure: "refused" }],
  ["credential.http://127.0.0.1:PORT.helper", "secret", { tips: { [MAIN]: expect.any(String) } }],
  ["credential.http://127.0.0.1:PORT.helper", "expired", { failure: "refused" }],
])("only reads a saved login: %s, password %s", async (key, password, answer) => {
  const repo = repoWithRemote();
  await serveOrigin(repo, "login");
  const helper = script(repo, "helper", `echo $1 >> .git/calls; echo username=user; echo password=${password}`);
  repo.git("config", key.replace("PORT", new URL(repo.git("remote", "get-url", "origin")).port), helper);
  expect(await ask(repo)).toEqual(answer);
  expect(new Set(repo.read(".git/calls").trim().split("\n"))).toEqual(new Set(["get"]));
});

test("never asks for a login", async () => {
  const repo = repoWithRemote();
  await serveOrigin(repo, "login");
  repo.git("config", "core.askPass", script(repo, "askpass", "touch .git/asked"));
  expect(await ask(repo)).toEqual({ failure: "refused" });
  expect(existsSync(repo.path(".git/asked"))).toBe(false);
});

test("keeps the person's SSH command, and tells it not to ask", async () => {
  const repo = repoWithRemote();
  const ssh = script(repo, "ssh", 'echo "$@" > .git/args; echo "Permission denied (publickey)." >&2; exit 255');
  repo.git("config", "core.sshCommand", `${ssh} -i work-key`);
  repo.git("remote", "set-url", "origin", "git@127.0.0.1:repo.git");
  expect(await ask(repo)).toEqual({ failure: "refused" });
  expect(repo.read(".git/args")).toContain("-i work-key -o BatchMode=yes");
});

test("tells a remote that is down from one that hangs", async () => {
  const repo = repoWithRemote();
  const server = await serveOrigin(repo, "down");
  expect(await ask(repo)).toEqual({ failure: "unreachable" });
  server.mode = "hung";
  expect(await ask(repo, 200)).toEqual({ failure: "slow" });
});
