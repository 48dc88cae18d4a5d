import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { formatDuration } from "../core/duration.ts";
import type { Exec, ExecResult } from "../core/helpers.ts";
import { killGroup } from "./processes.ts";

const MOST_OUTPUT = 8 * 1024 * 1024;

export interface ExecDefaults {
  cwd: string;
  /** The whole environment. The default is this process's. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** Each program gets a session of its own: it has no terminal to prompt on, and it can be killed with its children. */
export function createExec(defaults: ExecDefaults): Exec {
  return ([program = "", ...args], { cwd = defaults.cwd, env, timeout, input } = {}) =>
    new Promise<ExecResult>((resolve, reject) => {
      const { signal } = defaults;
      signal?.throwIfAborted();
      const child = spawn(program, args, { cwd, env: { ...(defaults.env ?? process.env), ...env }, detached: true });
      const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];

      const tidy = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      };
      const fail = (error: unknown): void => {
        tidy();
        killGroup(child.pid);
        reject(error);
      };
      const abort = (): void => fail(signal?.reason);
      const timer =
        timeout && setTimeout(fail, timeout, new Error(`${program} took more than ${formatDuration(timeout)}`));
      signal?.addEventListener("abort", abort);

      child.on("error", (error: NodeJS.ErrnoException) => {
        const missing = existsSync(cwd) ? `${program}: command not found` : `${cwd} does not exist`;
        fail(error.code === "ENOENT" ? new Error(missing) : error);
      });
      child.on("close", (code, killedBy) => {
        tidy();
        if (code === null) reject(new Error(`${program} was killed by ${killedBy}`));
        else resolve({ code, stdout: stdout.text(), stderr: stderr.text(), truncated: stdout.full() || stderr.full() });
      });
      // A program may exit without reading its input.
      child.stdin.on("error", () => {}).end(input);
    });
}

function collect(stream: Readable): { text(): string; full(): boolean } {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < MOST_OUTPUT) chunks.push(chunk);
    size += chunk.length;
  });
  return { text: () => Buffer.concat(chunks).toString("utf8", 0, MOST_OUTPUT), full: () => size > MOST_OUTPUT };
}
