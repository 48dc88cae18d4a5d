import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { identify } from "../../src/system/processes.ts";
import { selfCommand } from "../../src/system/self.ts";
import { StandInAgent } from "../support/forge-agent.ts";
import { flipsIn, PLAN } from "../support/forge-scene.ts";
import { FakeForge, TOKEN } from "../support/forge-server.ts";
import { freePort } from "../support/free-port.ts";
import { emptyRepo } from "../support/repo.ts";
import { Sandbox } from "../support/sandbox.ts";

async function setUp(options = {}) {
  const [sandbox, agent, forge] = [new Sandbox(), new StandInAgent(), await new FakeForge(options).start()];
  onTestFinished(() => {
    forge.stop();
    agent.remove();
  });
  const port = await freePort();
  sandbox.config(`[forge]\nport = ${port}\nsettle = "3s"\ncommand = ${JSON.stringify(agent.command)}\n`);
  const add = (...more) => sandbox.run(["forge", "add", forge.url, ...more], { env: { TACTFUL_FORGE_TOKEN: TOKEN } });
  const fates = async () =>
    (await sandbox.client().call("forge.log", {}))
      .filter(({ event }) => event !== "poll" && event !== "push")
      .map(({ fate }) => fate);
  return { sandbox, agent, forge, port, add, fates };
}

test("ticks that were acknowledged survive kill -9 inside the window", async () => {
  const { sandbox, agent, forge, add, fates } = await setUp();
  expect((await add()).stdout).toContain("Its webhook delivers to http://127.0.0.1:");
  const plan = forge.write("bot", PLAN);
  for (const label of ["alpha", "gamma"]) forge.click("owner", plan, label);
  expect(await forge.deliver()).toEqual([202, 202, 202]);
  await sandbox.kill();

  await expect.poll(async () => (await fates()).slice(0, 3)).toEqual(["ignored", "coalesced", "answered"]);
  expect(agent.prompts.map(flipsIn)).toEqual([["ticked: alpha", "ticked: gamma"]]);
  expect(JSON.stringify(agent.runs[0].env)).not.toContain(TOKEN);
  expect((await sandbox.run(["forge", "log"])).stdout).toMatch(
    /^\d .*owner\/demo#1 +issues.edited +owner +coalesced into \d$/m,
  );
});

test("an agent that Tactful starts does not pass for the person", async () => {
  const { sandbox, forge, port, add } = await setUp();
  const tactful = `env -i TACTFUL_HOME='${sandbox.home}' '${selfCommand().join("' '")}'`;
  const command = ["sh", "-c", `cat >/dev/null; ${tactful} dismiss 1 2>&1; ${tactful} unremind 1 2>&1; true`];
  sandbox.config(`[forge]\nport = ${port}\ncommand = ${JSON.stringify(command)}\n`);
  await add();
  forge.write("owner", "@bot hello");
  await forge.deliver();
  await expect.poll(() => JSON.stringify(forge.replies).match(/Ask the user/g)).toHaveLength(2);
});

test("a daemon whose database was deleted posts nothing more", async () => {
  const { sandbox, agent, forge, add } = await setUp();
  await add();
  const { pid } = await sandbox.client().call("ping", {});
  const release = agent.hold();
  forge.write("owner", "@bot hello");
  await forge.deliver();
  await expect.poll(() => agent.runs).toHaveLength(1);
  for (const name of ["tactful.db", "tactful.db-wal", "forges.json"]) rmSync(join(sandbox.paths.state, name));
  release();
  await expect.poll(() => identify(pid)).toBeUndefined();
  expect(forge.replies).toEqual([]);
});

test("a reply that reached the forge just before kill -9 is not posted again", async () => {
  const { sandbox, agent, forge, add, fates } = await setUp();
  await add();
  const { pid } = await sandbox.json(["daemon", "status"]);
  forge.fail = (request) => {
    if (request === "POST /issues/1/comments") process.kill(pid, "SIGKILL");
    return undefined;
  };
  forge.write("owner", "@bot hello");
  await forge.deliver();
  await expect.poll(() => forge.replies).toHaveLength(1);
  forge.fail = () => undefined;
  await expect.poll(fates).toEqual(["answered"]);
  expect([agent.runs.length, forge.replies.length]).toEqual([1, 1]);
});

test("a token that may not create webhooks gets the steps, and a token file may be saved in any way", async () => {
  const { sandbox, port, add } = await setUp({ admin: false });
  const { stdout } = await add("--token-file", sandbox.write("token", `\ufeff${TOKEN}\r\n\r\n`));
  expect(stdout).toMatch(
    new RegExp(`settings/hooks\\n +URL +http://127.0.0.1:${port}/\\n.*json\\n +Secret +[\\da-f]{64}\\n`),
  );
});

test.each([
  ["gh", "github", `[ "$*" = "auth token --hostname HOST" ] && echo ${TOKEN}`],
  [
    "tea",
    "gitea",
    `[ "$*" = "login helper get" ] && grep -qx host=HOST && printf 'username=bot\\npassword=${TOKEN}\\n'`,
  ],
])("bare forge add takes the project's remote, and %s's login only when told to", async (program, dialect, script) => {
  const { sandbox, forge } = await setUp({ dialect });
  const repo = emptyRepo();
  // Both are stand-ins, so that no login of this machine is ever asked for.
  for (const name of ["gh", "tea"]) {
    const body = name === program ? script.replace("HOST", new URL(forge.url).host) : "exit 1";
    sandbox.write(`bin/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  }
  const add = (...more) => sandbox.run(["forge", "add", ...more], { cwd: repo.root });
  expect((await add()).stderr).toContain("no git remote");
  repo.git("remote", "add", "origin", `${forge.url.replace("//", "//me:in-the-url@")}.git`);

  expect(await add()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`TACTFUL_FORGE_TOKEN.*--use-login.*${program} has`),
  });
  expect(forge.requests).toEqual([]);
  expect((await add("--use-login")).stdout).toContain(`Added ${forge.url} (${dialect})`);
  expect((await add("--poll")).stdout).toContain("It is polled.");
  // The login is the person's, though it does not own the repository.
  expect(await sandbox.json(["forge", "list"])).toMatchObject([{ account: "bot", shared: true, handle: "tactful" }]);
});

test("nothing listens until a repository has a secret", async () => {
  const { sandbox, port, add } = await setUp();
  await add("--poll");
  expect(await sandbox.json(["forge", "list"])).toMatchObject([{ webhook: null, handle: "bot" }]);
  await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toThrow();
});
