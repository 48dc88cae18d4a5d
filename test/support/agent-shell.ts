import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { killGroup } from "../../src/system/processes.ts";
import { selfCommand } from "../../src/system/self.ts";
import type { Sandbox } from "./sandbox.ts";

/** Like a real host, it runs each command in a session of its own. */
const HOST = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { command, env, detached } = JSON.parse(line);
  const child = require("node:child_process").spawn("/bin/sh", ["-c", command], {
    env: { ...process.env, ...env }, detached, stdio: ["ignore", "pipe", "pipe"],
  });
  const result = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (result[name] += chunk));
  child.on("close", (code) => console.log(JSON.stringify({ code, ...result })));
});`;

/** A process that stands for an agent's host, with `tactful` on its PATH. */
export function startHost(sandbox: Sandbox) {
  sandbox.write("bin/tactful", `#!/bin/sh\nexec '${selfCommand().join("' '")}' "$@"\n`, 0o755);
  const child = spawn(process.execPath, ["-e", HOST], { cwd: sandbox.project, env: sandbox.env, detached: true });
  onTestFinished(() => killGroup(child.pid));
  const lines = createInterface({ input: child.stdout });
  const post = async (path: string, body: object) => {
    const response = await sandbox.client().post(path, JSON.stringify(body));
    return JSON.parse((await response.toArray()).join(""));
  };
  return {
    child,
    /** Resolves once all that the command left running has ended too. */
    async shell(command: string, env = {}, { detached = true } = {}) {
      child.stdin.write(`${JSON.stringify({ command, env, detached })}\n`);
      return JSON.parse((await once(lines, "line"))[0]);
    },
    /** One of its conversations. */
    conversation(host: string, session: string) {
      const abilities = { continue: "inline", tools: true };
      const identity = { host, session, cwd: sandbox.project, abilities, details: { pid: child.pid } };
      return {
        id: `${host}:${session}`,
        report: (signal: object, turn = "one") => post("/agents/report", { report: { ...identity, turn, signal } }),
        call: (name: string, input: object) =>
          post("/agents/call", { conversation: `${host}:${session}`, name, input }),
      };
    },
  };
}
