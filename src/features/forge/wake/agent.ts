import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatDuration } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { printable } from "../../../core/text.ts";
import { CHILD_AGENT_MARK, childAgents } from "../../../system/child-agents.ts";
import { killGroup } from "../../../system/processes.ts";
import { type JobRun, NeedsPerson } from "../jobs/run.ts";
import { LONGEST_COMMENT } from "./post.ts";

type Means = Pick<JobRun, "settings" | "clock" | "signal">;

/** All that an agent inherits, so that no token in the daemon's environment can reach it. */
const INHERITED =
  /^(HOME|PATH|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|(https?|all|no)_proxy)$/i;

/** Runs the configured agent in an empty folder, and returns its reply. Its process group ends with the call. */
export async function runAgent({ settings, clock, signal }: Means, prompt: string): Promise<string> {
  const speaksAcp = settings.acp.length > 0;
  const [program = "", ...args] = speaksAcp ? settings.acp : settings.command;
  const acp = speaksAcp ? await import("./acp.ts") : undefined;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "tactful-forge-")));
  const env = {
    ...inherited,
    ...acp?.environmentFor(settings.allow_tools),
    ...settings.env,
    PWD: cwd,
    TACTFUL_OFF: "1",
    [CHILD_AGENT_MARK]: "1",
  };

  const child = spawn(program, args, { cwd, env, detached: true });
  childAgents.add(child);
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    complaint = (complaint + chunk).slice(-2000);
  });
  child.stdin.on("error", () => {});
  // A process that it left in the background would hold the pipes open.
  child.on("exit", () => killGroup(child.pid));

  let cancelTimer = (): void => {};
  let onAbort = (): void => {};
  const cutShort = new Promise<never>((_, reject) => {
    const late = new Error(`it took more than ${formatDuration(settings.timeout)}`);
    cancelTimer = clock.after(settings.timeout, () => reject(late));
    onAbort = () => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    if (signal.aborted) onAbort();
    child.on("error", ({ message }) => reject(new NeedsPerson(`${program} cannot be started: ${message}.`)));
  });

  try {
    const reply = acp ? acp.converse(child, cwd, prompt, settings.allow_tools) : pipeThrough(child, prompt);
    return (await Promise.race([cutShort, reply])).trim();
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    const causes = [messageOf(error), complaint.trim().split("\n").at(-1)].filter(Boolean);
    throw new Error(`${program} failed: ${printable(causes.join(": "))}`);
  } finally {
    cancelTimer();
    signal.removeEventListener("abort", onAbort);
    killGroup(child.pid);
    await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function pipeThrough(child: ChildProcessWithoutNullStreams, prompt: string): Promise<string> {
  let reply = "";
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    if (reply.length <= LONGEST_COMMENT) reply += chunk;
  });
  child.stdin.end(prompt);
  const [code, killedBy] = await once(child, "close");
  if (code !== 0) throw new Error(code === null ? `killed by ${killedBy}` : `exit code ${code}`);
  return reply;
}
