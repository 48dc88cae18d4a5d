import { execFileSync, spawn } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { post } from "../../src/client/http.ts";
import { daemonStatus } from "../../src/client/lifecycle.ts";
import { identify } from "../../src/system/processes.ts";
import { packagePath, selfCommand } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

async function withReminder() {
  const sandbox = new Sandbox();
  const client = sandbox.client();
  const remind = (text: string, when = "1h") => client.call("reminders.add", { words: [when, text] });
  const reminders = async () => (await client.call("reminders.list", {})).map(({ text }) => text);
  const inbox = async () => (await client.call("inbox", {})).map(({ text }) => text).join("\n");
  await remind("Tea");
  const { pid } = await client.call("ping", {});
  return { sandbox, client, remind, reminders, inbox, pid, database: sandbox.paths.database };
}

const removeAll = (database: string) => ["", "-wal", "-shm"].map((suffix) => rmSync(database + suffix));

describe("a daemon whose files are not the ones it opened", () => {
  it("leaves, and spares the socket of its successor, after the state folder was deleted", async () => {
    const { sandbox, client, remind, reminders, pid } = await withReminder();
    rmSync(sandbox.paths.state, { recursive: true });
    await remind("Coffee");
    const successor = await client.call("ping", {});
    await expect.poll(() => identify(pid)).toBeUndefined();
    expect([await client.call("ping", {}), await reminders()]).toEqual([successor, ["Coffee"]]);
  });

  it.each([
    ["deleted", removeAll, /was deleted/],
    ["cut to nothing", (database: string) => truncateSync(database), /was damaged\. It is kept as/],
  ])("acknowledges nothing into a database that was %s, and the person hears", async (_, damage, told) => {
    const { sandbox, remind, reminders, database } = await withReminder();
    damage(database);
    await remind("Coffee");
    await expect.poll(() => sandbox.desktop().join()).toMatch(told);
    await sandbox.kill();
    expect(await reminders()).toEqual(["Coffee"]);
  });

  it("saves what only a deleted log still held", async () => {
    const { remind, reminders, inbox, database } = await withReminder();
    rmSync(`${database}-wal`);
    await remind("Coffee");
    expect([await reminders(), await inbox()]).toEqual([["Tea", "Coffee"], ""]);
  });

  it("refuses an agent's report too", async () => {
    const { sandbox, database } = await withReminder();
    removeAll(database);
    const report = { host: "pi", session: "one", signal: { type: "prompt", text: "Go." } };
    const response = await post(sandbox.paths.socket, "/agents/report", JSON.stringify({ report }));
    expect((await response.toArray()).join()).toContain("was deleted or replaced");
    await expect.poll(() => sandbox.desktop().join()).toContain("was deleted");
  });
});

describe("a daemon that outlives its installation", () => {
  it.each(["installed", "node"])("makes way once `%s` is removed", async (removed) => {
    const sandbox = new Sandbox();
    const [installed, node] = ["installed", "node/bin/node"].map((name) => join(sandbox.root, name));
    for (const part of ["package.json", "bin", "dist"])
      cpSync(packagePath(part), join(installed, part), { recursive: true });
    symlinkSync(packagePath("node_modules"), join(installed, "node_modules"));
    if (removed === "node") {
      // A Node that is built with shared libraries looks for them beside its own folder.
      mkdirSync(dirname(node), { recursive: true });
      symlinkSync(join(realpathSync(process.execPath), "../../lib"), join(node, "../../lib"));
      copyFileSync(process.execPath, node);
      chmodSync(node, 0o755);
    }
    const argv = [join(installed, "bin/tactful.js"), "remind", "1h", "Tea"];
    execFileSync(existsSync(node) ? node : process.execPath, argv, { env: sandbox.env });
    const { pid } = daemonStatus(sandbox.paths);
    rmSync(join(sandbox.root, removed), { recursive: true });

    sandbox.rule("probe.ts", 'export default { manual: true, check: () => ({ text: "It runs." }) };');
    expect(await sandbox.json(["check", "probe"])).toEqual([{ rule: "probe", text: "It runs." }]);
    expect(daemonStatus(sandbox.paths).pid).not.toBe(pid);
  });
});

it("rings a reminder that cannot be saved, says why, and fails `doctor`", async () => {
  const sandbox = new Sandbox();
  await sandbox.json(["daemon", "start"]);
  await sandbox.json(["daemon", "stop"]);
  // No file of this daemon can grow past about 500 KB.
  const limited = ["-c", 'ulimit -f 1000; exec "$@"', "sh", ...selfCommand("daemon", "start", "--foreground")];
  spawn("sh", limited, { env: sandbox.env, stdio: "ignore" });
  await expect.poll(() => existsSync(sandbox.paths.socket)).toBe(true);
  const client = sandbox.client();
  const fill = () => client.call("emit", { kind: "filler", data: { text: "x".repeat(9000) } });
  while (statSync(`${sandbox.paths.database}-wal`).size < 460_000) await fill();
  await client.call("reminders.add", { words: ["4s", "Take the bread out"] });
  const toggleUntilRefused = async () => {
    for (let count = 0; count < 100; count++) await client.call("switch", { rule: "todo_offer" });
  };
  await expect(toggleUntilRefused()).rejects.toThrow("could not save");

  await expect.poll(() => sandbox.desktop().join()).toMatch(/cannot save.*Take the bread out/);
  expect(await client.call("doctor", {})).toContainEqual(
    expect.objectContaining({ name: "database", status: "problem" }),
  );
  expect(
    sandbox
      .desktop()
      .join()
      .match(/cannot save|bread/g),
  ).toHaveLength(2);
});

it("keeps and reports a cut forges.json, carries on, and notices when it is mended", async () => {
  const { sandbox, remind, inbox } = await withReminder();
  await sandbox.kill();
  const file = sandbox.write("tactful/state/forges.json", '[{"site":"https://forge.example","tok');
  await remind("Ring now", "1s");
  await expect.poll(inbox).toMatch(/forges\.json is damaged/);
  await expect.poll(inbox).toContain("Ring now");
  expect(readFileSync(file, "utf8")).toMatch(/"tok$/);
  const { pid } = daemonStatus(sandbox.paths);
  writeFileSync(file, "\uFEFF[]\r\n");
  await expect.poll(inbox).not.toContain("forges.json");
  expect(daemonStatus(sandbox.paths).pid).toBe(pid);
});
