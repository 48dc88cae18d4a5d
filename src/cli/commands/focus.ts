import type { Command } from "commander";
import { formatSpan } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, say, show } from "../output.ts";
import { renderInbox } from "./inbox.ts";

export function registerFocus(program: Command): void {
  program
    .command("focus [duration...]")
    .description("let only critical nudges interrupt, for a while or until `unfocus`")
    .action(async (words: string[]) => {
      const { until } = await call("focus", { duration: words.join(" ") || undefined });
      say(`Focus mode is on ${until ? `for ${formatSpan(until - Date.now())}` : "until you run `tactful unfocus`"}.`);
    });

  program
    .command("unfocus")
    .description("leave focus mode, and see what came in")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("unfocus", {}), (digest) => {
        if (!digest) return ["Focus mode was not on."];
        return [
          printable(digest.text),
          ...(digest.entries.length > 0 ? ["", ...renderInbox(digest.entries, true)] : []),
        ];
      });
    });
}
