import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import Sqlite from "libsql";
import { expect, it } from "vitest";
import { Client, DaemonNotRunning } from "../../src/client/index.ts";
import { LARGEST_REQUEST } from "../../src/daemon/protocol.ts";
import { packagePath, selfCommand } from "../../src/system/self.ts";
import { installedHook } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";

it("gives ten clients that start at once one daemon, and loses none of their work", async () => {
  const sandbox = new Sandbox();
  const runs = await Promise.all(
    Array.from({ length: 10 }, (_, index) => sandbox.run(["remind", "1h", `number ${index}`])),
  );
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(Array(10).fill([0, ""]));
  expect(await sandbox.json(["reminders"])).toHaveLength(10);
  expect(readFileSync(sandbox.paths.log, "utf8").match(/Started as/g)).toHaveLength(1);
});

it("keeps what it acknowledged through kill -9, in files that only their owner can read", async () => {
  const sandbox = new Sandbox();
  await sandbox.json(["remind", "1h", "Tea"]);
  await sandbox.kill();
  expect(await sandbox.json(["daemon", "status"])).toEqual({ running: false, pid: null, socket: sandbox.paths.socket });
  expect(await sandbox.json(["reminders"])).toMatchObject([{ text: "Tea" }]);
  const { state } = sandbox.paths;
  const open = [".", ...readdirSync(state)].filter((name) => statSync(join(state, name)).mode & 0o077);
  expect(open).toEqual([]);
});

it("stays stopped for hooks and editors, until the person runs a command", async () => {
  const sandbox = new Sandbox();
  const hook = new Client({ env: sandbox.env, start: "unless-stopped" });
  await hook.call("ping", {});
  expect(await sandbox.json(["daemon", "stop"])).toMatchObject({ running: false });
  await expect(hook.call("ping", {})).rejects.toThrow(DaemonNotRunning);
  expect(await sandbox.run(["statusline"])).toEqual({ code: 0, stdout: "", stderr: "" });
  await sandbox.json(["inbox"]);
  await sandbox.kill();
  await expect(hook.call("ping", {})).resolves.toHaveProperty("pid");
});

it("counts as running while it hangs, and can still be stopped", async () => {
  const sandbox = new Sandbox();
  const { pid } = await sandbox.json(["daemon", "start"]);
  process.kill(pid, "SIGSTOP");
  expect(await sandbox.json(["daemon", "status"])).toMatchObject({ running: true, pid });
  expect(await sandbox.run(["inbox"])).toMatchObject({ code: 1, stderr: expect.stringContaining("daemon stop") });
  expect(await sandbox.json(["daemon", "stop"])).toMatchObject({ running: false });
});

it("works from a home whose path is too long for a socket", async () => {
  const sandbox = new Sandbox({ homeName: "deep/".repeat(30) });
  expect((await sandbox.json(["daemon", "start"])).socket.length).toBeLessThan(100);
  await sandbox.json(["daemon", "stop"]);
});

it("takes no secret from the shell that starts it, and gives checks the client's PATH", async () => {
  const sandbox = new Sandbox();
  sandbox.write("tools/mine", '#!/bin/sh\necho "found, secret=$SECRET"', 0o755);
  sandbox.rule("probe.md", "---\nmanual: true\nrun: mine\n---\n{{output}}");
  await sandbox.json(["daemon", "start"], { env: { SECRET: "hunter2" } });
  const env = { SECRET: "hunter2", PATH: `${sandbox.root}/tools:${sandbox.env.PATH}` };
  expect(await sandbox.json(["check", "probe"], { env })).toEqual([{ rule: "probe", text: "found, secret=" }]);
});

it("lets a check make files as the person's own shell would", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("build.md", "---\nmanual: true\nrun: touch built\n---\nDone.");
  const check = ["-c", 'umask 022; exec "$@"', "sh", ...selfCommand("check", "build")];
  execFileSync("sh", check, { env: sandbox.env, cwd: sandbox.project });
  expect(statSync(join(sandbox.project, "built")).mode & 0o777).toBe(0o644);
});

it("refuses a request that is too large, on any route, before its body has arrived", async () => {
  const sandbox = new Sandbox();
  await sandbox.json(["daemon", "start"]);
  const headers = { "content-length": LARGEST_REQUEST + 1 };
  for (const path of ["/v1/call/emit", "/v1/faces", "/agents/report", "/hooks/codex"]) {
    const unfinished = request({ socketPath: sandbox.paths.socket, method: "POST", path, headers });
    unfinished.flushHeaders();
    const [response] = await once(unfinished, "response");
    expect([response.statusCode, await json(response)]).toEqual([413, { error: expect.stringContaining("8 MB") }]);
    unfinished.destroy();
  }
});

it("sets a damaged database aside, and says so", async () => {
  const sandbox = new Sandbox();
  sandbox.write("tactful/state/tactful.db", "garbage ".repeat(1000));
  const [{ text }] = await sandbox.json(["inbox"]);
  const kept = /kept as (\S+),/.exec(text)[1];
  expect(readFileSync(kept, "utf8")).toBe("garbage ".repeat(1000));
  expect((await sandbox.run(["doctor"])).stdout).toContain(kept);
});

it("refuses a database from a newer version", async () => {
  const sandbox = new Sandbox();
  new Sqlite(sandbox.write("tactful/state/tactful.db", "")).exec("PRAGMA user_version = 99");
  expect(await sandbox.run(["inbox"])).toMatchObject({ code: 1, stderr: expect.stringContaining("newer Tactful") });
  expect(await sandbox.json(["daemon", "status"])).toMatchObject({ running: false });
});

function installCopy(sandbox) {
  const installed = join(sandbox.root, "installed");
  for (const part of ["package.json", "bin", "dist"])
    cpSync(packagePath(part), join(installed, part), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(installed, "node_modules"));
  const run = (...args: string[]) =>
    JSON.parse(
      execFileSync(process.execPath, [join(installed, "bin/tactful.js"), ...args, "--json"], { env: sandbox.env }),
    );
  return { installed, run };
}

it("restarts itself when it is upgraded while it runs, and the call that noticed still succeeds", async () => {
  const sandbox = new Sandbox();
  const { installed, run } = installCopy(sandbox);
  run("remind", "1h", "Tea");
  const before = run("daemon", "status").pid;
  writeFileSync(join(installed, "dist/build"), String(Date.now()));
  expect(run("reminders")).toMatchObject([{ text: "Tea" }]);
  expect(run("daemon", "status")).toMatchObject({ running: true, pid: expect.toSatisfy((pid) => pid !== before) });
  expect(existsSync(sandbox.paths.socket)).toBe(true);
});

it("tells the person when it cannot start again after an upgrade", async () => {
  const sandbox = new Sandbox();
  const { installed, run } = installCopy(sandbox);
  run("remind", "1h", "Tea");
  // The new version is in place, and its dependencies are not.
  rmSync(join(installed, "node_modules"));
  writeFileSync(join(installed, "dist/build"), String(Date.now()));
  await expect.poll(() => sandbox.desktop().join()).toContain("No reminder rings");
});

it.each([
  ["its package was removed", ({ installed }) => rmSync(installed, { recursive: true })],
  ["it cannot start", ({ installed }) => rmSync(join(installed, "node_modules"))],
])("is not waited for by hooks once %s, and is again after it has run", async (_, spoil) => {
  const sandbox = new Sandbox();
  const copy = installCopy(sandbox);
  copy.run("install", "claude-code");
  await sandbox.kill();
  spoil(copy);
  // A hook that waits naps between its looks.
  const naps = join(sandbox.root, "naps");
  sandbox.write("bin/sleep", `#!/bin/sh\n[ "$1" != 0.04 ] || : >"${naps}"\nexec /bin/sleep "$1"\n`, 0o755);
  const hookWaits = async () => {
    rmSync(naps, { force: true });
    expect(await installedHook(sandbox, "{}")).toEqual({ code: 0, stdout: "", stderr: "" });
    return existsSync(naps);
  };
  await expect.poll(hookWaits).toBe(false);

  await sandbox.json(["daemon", "start"]);
  await sandbox.kill();
  expect(await hookWaits()).toBe(true);
  await expect.poll(() => sandbox.json(["daemon", "status"])).toMatchObject({ running: true });
  await sandbox.json(["daemon", "stop"]);
});
