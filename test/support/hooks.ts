import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

/** Runs the command that `install` wrote, as Claude Code would. */
export function installedHook(box, input, env = {}) {
  const { hooks } = JSON.parse(readFileSync(join(box.env.HOME, ".claude/skills/tactful/hooks/hooks.json"), "utf8"));
  const child = spawn("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], { env: { ...box.env, ...env } });
  const written = new Promise((resolve, reject) =>
    child.stdin
      .on("error", env.TACTFUL_MOD || !input ? resolve : reject)
      .on("finish", resolve)
      .end(input),
  );
  const exit = new Promise((resolve) => child.on("exit", resolve));
  return Promise.all([exit, text(child.stdout), text(child.stderr), written]).then(([code, stdout, stderr]) => ({
    code,
    stdout,
    stderr,
  }));
}
