import { writeSync } from "node:fs";
import type { Command } from "commander";
import { exchange } from "../../client/exchange.ts";
import type { OutputOf } from "../../client/index.ts";
import { printableJson } from "../../core/text.ts";
import { requireOwnSocket, resolvePaths } from "../../system/paths.ts";
import { JSON_OPTION, type JsonOption } from "../output.ts";

const LONGEST_WAIT = 500;

export function registerStatusline(program: Command): void {
  program
    .command("statusline")
    .description('print a few characters for a prompt or a status bar, such as "FOCUS 3 2/7"')
    .option(...JSON_OPTION)
    .action(printStatusline);
}

/** A prompt must never wait or break, so this starts no daemon, and prints nothing if none answers. */
export async function printStatusline(options: JsonOption): Promise<void> {
  const status = await ask().catch(() => ({ text: "", count: 0, focused: false }));
  const line = options.json ? printableJson(status, 2) : status.text;
  try {
    // Setting up `process.stdout` would add a twentieth to each prompt.
    if (line !== "") writeSync(1, `${line}\n`);
  } catch {
    // The prompt has stopped reading.
  }
  process.exit();
}

async function ask(): Promise<OutputOf<"statusline">> {
  const { socket } = resolvePaths();
  requireOwnSocket(socket);
  const body = JSON.stringify({ cwd: process.cwd() });
  const { statusCode, text } = await exchange(socket, "/v1/call/statusline", body, { timeout: LONGEST_WAIT });
  if (statusCode !== 200) throw new Error(text);
  return JSON.parse(text).result;
}
