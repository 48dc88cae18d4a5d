import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { Client } from "../../client/index.ts";
import { LARGEST_PAYLOAD, writeHookRequest } from "../../hosts/hook-request.ts";

/** Counted from the start of the process, and short of a second by the time that a shell adds. */
const LONGEST_RUN_MS = 900;
/** Where Node alone takes most of that to start, the hook must still get to send its event or launch the daemon. */
const SHORTEST_WAIT_MS = 400;
/** The daemon needs this long to commit a hand-over and answer. */
const ANSWER_MS = 50;

export function registerHook(program: Command): void {
  program
    .command("hook")
    .description("read a host's hook payload on standard input, and print its reply")
    .argument("<host>", "claude-code, codex or gemini")
    .action(runHook);
}

/** Whatever goes wrong, it prints nothing and exits 0 in time, and the agent goes on. */
export async function runHook(host: string): Promise<void> {
  const timeLeft = Math.max(SHORTEST_WAIT_MS, LONGEST_RUN_MS - performance.now());
  const deadline = String(Math.round(Date.now() + timeLeft - ANSWER_MS));
  const timer = setTimeout(() => process.exit(0), timeLeft);
  process.stdout.on("error", () => {});
  try {
    const payload = await readPayload();
    const { TACTFUL_OFF, TACTFUL_HOST_PID: pid, TMUX: tmux, TMUX_PANE: pane } = process.env;
    if (TACTFUL_OFF === "1") return;
    const request = writeHookRequest({ pid, tmux, pane, deadline, payload });
    const response = await new Client({ start: "unless-stopped" }).post(`/hooks/${encodeURIComponent(host)}`, request);
    const answer = await text(response);
    if (response.statusCode === 200) process.stdout.write(answer);
    // Never 2, which a host reads as "block".
    if (response.statusCode === 404) (await import("../output.ts")).fail(answer);
  } catch {
    // `tactful doctor` explains a daemon that does not answer.
  } finally {
    clearTimeout(timer);
  }
}

/** Empty if it is too large. It is read to its end even so, or the host's write would fail. */
async function readPayload(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size <= LARGEST_PAYLOAD) chunks.push(chunk);
  }
  return size <= LARGEST_PAYLOAD ? new TextDecoder().decode(Buffer.concat(chunks)) : "";
}
