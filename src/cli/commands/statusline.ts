import type { Command } from "commander";
import { Client } from "../../client/index.ts";
import { JSON_OPTION, type JsonOption, show } from "../output.ts";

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
  const ask = async () =>
    new Client({ cwd: process.cwd(), start: "never" }).call("statusline", {}, AbortSignal.timeout(LONGEST_WAIT));
  const status = await ask().catch(() => ({ text: "", count: 0, focused: false }));
  show(options, status, ({ text }) => (text === "" ? [] : [text]));
}
