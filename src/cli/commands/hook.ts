import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { Client, DaemonNotRunning } from "../../client/index.ts";
import { hostsFolder } from "../../hosts/address.ts";
import { guardFiles, isUnguarded } from "../../hosts/guards/files.ts";
import { EDGE_BYTES, LARGEST_PAYLOAD, writeHookRequest } from "../../hosts/hook-request.ts";
import { HELD_BEAT_MS, HELD_STATUS, STILL_HELD } from "../../hosts/link.ts";
import { claimLaunch, isLaunchClaimed, releaseLaunch, type SpoolCause, writeSpooled } from "../../hosts/spool.ts";
import { launchDaemon } from "../../system/launch.ts";

/** Counted from the start of the process, and short of a second by the time that spooling and a shell add. */
const LONGEST_RUN_MS = 850;
/** Where Node alone takes most of that to start, the hook must still get to send its event or launch the daemon. */
const SHORTEST_WAIT_MS = 400;
/** The daemon needs this long to commit a hand-over and answer. */
const ANSWER_MS = 50;
const BEFORE_TOOL = /"hook_event_name": *"(PreToolUse|BeforeTool)"/;
const RETRY_MS = 30;
const RELAUNCH_MS = 300;

export function registerHook(program: Command): void {
  program
    .command("hook")
    .description("read a host's hook payload on standard input, and print its reply")
    .argument("<host>", "claude-code, codex or gemini")
    .action(runHook);
}

/** Whatever goes wrong, it prints nothing and exits 0 in time, and the agent goes on. */
export async function runHook(host: string): Promise<void> {
  // The hook script has claimed the launch, and left this to run in the background.
  if (process.env.TACTFUL_LAUNCH === "1") return launch();

  // The script has found a guard, and has no curl or no answer from the daemon.
  const way = process.env.TACTFUL_GUARD;
  if (way) return finish(guard(host, await text(process.stdin), way === "standby"));

  const timeLeft = Math.max(SHORTEST_WAIT_MS, LONGEST_RUN_MS - performance.now());
  const hook = new Hook(host, Math.round(Date.now() + timeLeft - ANSWER_MS));
  setTimeout(() => hook.isHeld || hook.spool("undelivered").finally(() => process.exit(0)), timeLeft);
  // `tactful doctor` explains a daemon that does not answer.
  await finish(hook.run().catch(() => hook.spool("undelivered")));
}

async function finish(work: Promise<unknown>): Promise<void> {
  process.stdout.on("error", () => {});
  await work.catch(() => {});
  process.stdout.write("", () => process.exit());
}

async function guard(host: string, payload: string, standby = false): Promise<void> {
  process.stdout.write(await (await import("../guard.ts")).guardOutput(host, payload, { standby }));
}

/** Tries again only while its claim stands, since a daemon that is leaving may hold the lock for a while. */
async function launch(): Promise<void> {
  const client = new Client({ start: "never" });
  const { paths } = client;
  const answers = (): Promise<boolean> =>
    client.post("/agents/tools", "{}").then(
      (response) => Boolean(response.resume()),
      () => false,
    );
  try {
    do {
      if (existsSync(paths.stopped) || !existsSync(hostsFolder(paths))) return;
      // Another hook's daemon may have come up since this hook found none.
      if ((await answers()) || (await launchDaemon(paths).then(answers))) return releaseLaunch(paths);
      await delay(RELAUNCH_MS);
    } while (isLaunchClaimed(paths));
  } catch {
    // `tactful doctor` explains a daemon that does not start.
  }
}

class Hook {
  /** It outlasts the usual patience: for a goal's check, a linter or a guard. */
  isHeld = false;
  readonly #host: string;
  readonly #deadline: number;
  readonly #client = new Client({ start: "never" });
  readonly #sender = {
    sender: String(process.pid),
    pid: process.env.TACTFUL_HOST_PID,
    tmux: process.env.TMUX,
    pane: process.env.TMUX_PANE,
  };
  #payload = "";
  #spooled: Promise<void> | undefined;

  constructor(host: string, deadline: number) {
    this.#host = host;
    this.#deadline = deadline;
  }

  async run(): Promise<void> {
    const { payload, isWhole } = await readPayload();
    if (process.env.TACTFUL_OFF === "1") return;
    this.#payload = payload;
    if (!isWhole) await this.spool("undelivered");
    if (!isWhole || !this.#mayBeGuarded()) return this.#report(isWhole ? payload : "{}");
    this.isHeld = true;
    await Promise.race([this.#report(payload).catch(() => {}), delay(this.#deadline - Date.now())]);
    await guard(this.#host, payload);
  }

  /** Wired up by hand, this one hook does the guards' work too. The installed script has a hook of its own for that. */
  #mayBeGuarded(): boolean {
    if (this.#sender.pid !== undefined || !BEFORE_TOOL.test(this.#payload)) return false;
    return !isUnguarded(guardFiles(this.#client.paths), String(JSON.parse(this.#payload).cwd));
  }

  async #report(body: string): Promise<void> {
    if (await this.#send(body)) return;
    if (existsSync(this.#client.paths.stopped)) return this.spool("undelivered");

    if (claimLaunch(this.#client.paths)) void launch();
    await this.spool("retrying");
    while (!(await this.#send(body))) await delay(RETRY_MS);
  }

  /** Leaves the payload's outline for the daemon, once, if it is a boundary. */
  spool(cause: SpoolCause): Promise<void> {
    this.#spooled ??= Promise.all([import("../../hosts/index.ts"), import("../../hosts/outline.ts")])
      .then(([{ findHost }, { outlineOf }]) => {
        const format = findHost(this.#host)?.hooks?.outline;
        const body = format && outlineOf(this.#payload, format);
        const entry = { ...this.#sender, host: this.#host, cause };
        if (body) writeSpooled(this.#client.paths, { ...entry, body }, performance.timeOrigin);
      })
      .catch(() => {});
    return this.#spooled;
  }

  /** False if no daemon runs. It throws if one does and has not recorded the payload. */
  async #send(payload: string): Promise<boolean> {
    const request = writeHookRequest({ ...this.#sender, deadline: String(this.#deadline), payload });
    try {
      const response = await this.#client.post(
        `/hooks/${encodeURIComponent(this.#host)}?sender=${process.pid}`,
        request,
      );
      const answer = await text(response);
      // Never exit with 2, which a host reads as "block".
      if (response.statusCode === 404) (await import("../output.ts")).fail(answer);
      else if (response.statusCode === 200) process.stdout.write(answer);
      else if (response.statusCode === HELD_STATUS) await this.#waitOut(request);
      else throw new Error(answer);
      return true;
    } catch (error) {
      if (error instanceof DaemonNotRunning) return false;
      throw error;
    }
  }

  async #waitOut(request: string): Promise<void> {
    this.isHeld = true;
    const path = `/hooks/${encodeURIComponent(this.#host)}/held?sender=${process.pid}`;
    let answer = STILL_HELD;
    while (answer === STILL_HELD) {
      const response = await this.#client.post(path, request, AbortSignal.timeout(2 * HELD_BEAT_MS));
      answer = response.statusCode === 200 ? await text(response) : "";
    }
    process.stdout.write(answer);
  }
}

/** Of one that is too large, its beginning and its end. It is read through even so, or the host's write would fail. */
async function readPayload(): Promise<{ payload: string; isWhole: boolean }> {
  const chunks: Buffer[] = [];
  let end = Buffer.alloc(0);
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size <= LARGEST_PAYLOAD) chunks.push(chunk);
    else end = Buffer.concat([end.subarray(-EDGE_BYTES), chunk]);
  }
  return { payload: new TextDecoder().decode(Buffer.concat([...chunks, end])), isWhole: size <= LARGEST_PAYLOAD };
}
