import type { Command } from "commander";
import { formatSpan } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, say, show, warn } from "../output.ts";
import { renderInbox } from "./inbox.ts";

export function registerAway(program: Command): void {
  program
    .command("away [duration]")
    .description("have nudges pushed to you at once, for a while or until `back`")
    .action(async (duration: string | undefined) => {
      const { until, channels } = await call("away", { duration });
      const length = until ? `for ${formatSpan(until - Date.now())}` : "until you run `tactful back`";
      say(`You are away ${length}.${channels.length > 0 ? ` Nudges go to ${channels.join(", ")}.` : ""}`);
      if (channels.length === 0) warn("Nothing can reach you there yet. Run: tactful channel add ntfy <url>");
    });

  program
    .command("back")
    .description("say that you are at your desk again, and see what came in")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("back", {}), ({ text, entries }) => [
        printable(text),
        ...(entries.length > 0 ? ["", ...renderInbox(entries, true)] : []),
      ]);
    });
}
