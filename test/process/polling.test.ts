import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveOrigin } from "../support/git-server.ts";
import { teammatePushes } from "../support/hygiene.ts";
import { type Repo, repoWithRemote } from "../support/repo.ts";
import { Sandbox } from "../support/sandbox.ts";

const FOUND = [{ rule: "review_incoming", text: "origin/main has 1 new commit that main lacks." }];

/** A repository that is behind a remote which only the person's own SSH program reaches. That runs `serve`. */
function behindSsh(name = "ssh", serve = 'sh -c "$last"') {
  const [repo, sandbox] = [repoWithRemote(), new Sandbox()];
  teammatePushes(repo, { big: randomBytes(400_000).toString("base64") });
  repo.git("remote", "set-url", "origin", `git@127.0.0.1:${repo.git("remote", "get-url", "origin")}`);
  sandbox.write("bin/ssh", '#!/bin/sh\necho "Permission denied (publickey)." >&2; exit 255', 0o755);
  const script = `#!/bin/sh\necho "$*" >> ${sandbox.root}/args; for last; do :; done; ${serve}`;
  const ssh = sandbox.write(`my tools/${name}`, script, 0o755);
  return { repo, sandbox, ssh, args: () => readFileSync(join(sandbox.root, "args"), "utf8") };
}

/** A forced check waits only briefly, so this lets the timer's poll do the work. */
async function incoming(sandbox: Sandbox, repo: Repo, env: Record<string, string>) {
  await sandbox.run(["watch"], { cwd: repo.root, env });
  await expect.poll(() => sandbox.json(["inbox"], { cwd: repo.root, env })).toMatchObject(FOUND);
}

test.each<[string, (ssh: string) => Record<string, string>]>([
  ["GIT_SSH_COMMAND", (ssh) => ({ GIT_SSH_COMMAND: `"${ssh}" -i $MY_KEY`, MY_KEY: "work" })],
  ["GIT_SSH", (ssh) => ({ GIT_SSH: ssh })],
  [
    "GIT_CONFIG_COUNT",
    (ssh) => ({ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.sshCommand", GIT_CONFIG_VALUE_0: `'${ssh}'` }),
  ],
])("connects by the person's %s, and tells SSH not to ask", async (_, variables) => {
  const { repo, sandbox, ssh, args } = behindSsh();
  await sandbox.run(["daemon", "start"]);
  await incoming(sandbox, repo, { ...variables(ssh), GIT_DIR: "/elsewhere" });
  expect(args()).toContain("-o BatchMode=yes");
});

test("gives no options to a wrapper that takes none, and asks again once the set-up has changed", async () => {
  const { repo, sandbox, ssh } = behindSsh("wrapper", 'test $# = 2 && sh -c "$2"');
  sandbox.config('tick_interval = "500ms"\ngit.fetch_interval = "1s"');
  await sandbox.run(["watch"], { cwd: repo.root });
  const check = (env = {}) => sandbox.json(["check", "review_incoming"], { cwd: repo.root, env });
  await expect.poll(check).toMatchObject([{ text: expect.stringContaining("needs a login") }]);
  await expect.poll(() => check({ GIT_SSH: ssh })).toEqual(FOUND);
});

test("uses the proxy of the latest command, and a helper that reads a token from the environment", async () => {
  const [repo, sandbox] = [repoWithRemote(), new Sandbox()];
  teammatePushes(repo);
  await serveOrigin(repo, "login");
  const http_proxy = new URL(repo.git("remote", "get-url", "origin")).origin;
  repo.git("remote", "set-url", "origin", "work:repo.git");
  repo.git("config", "url.http://git.invalid/.insteadOf", "work:");
  await sandbox.run(["daemon", "start"]);
  const GIT_CONFIG_PARAMETERS = `'credential.helper'=''\\!'f() { echo username=user; echo password=$TOKEN; }; f'`;
  await incoming(sandbox, repo, { http_proxy, GIT_CONFIG_PARAMETERS, TOKEN: "secret" });
});

test("a fetch that is cut off leaves nothing, in the repository or anywhere else", async () => {
  const { repo, sandbox, ssh, args } = behindSsh("ssh", 'sh -c "$last" | dd bs=100 count=2000');
  repo.git("config", "core.sshCommand", `'${ssh}'`);
  repo.git("config", "fetch.unpackLimit", "1");
  const before = repo.gitFolder();
  await sandbox.run(["watch"], { cwd: repo.root });
  await expect
    .poll(() => sandbox.json(["why", "review_incoming"], { cwd: repo.root }))
    .toMatchObject([{ reason: expect.stringContaining("did not answer") }]);
  expect(args().match(/upload-pack/g)).toHaveLength(2);
  expect(repo.gitFolder()).toEqual(before);
  expect(downloads(sandbox)).toEqual([]);
});

function downloads({ paths }: Sandbox) {
  const folder = join(paths.state, "downloads");
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return files.filter((file) => /\.pack$|tmp_/.test(file));
}
