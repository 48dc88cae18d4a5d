import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { formatDuration, formatRelative } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, say, show } from "../output.ts";
import { table } from "../table.ts";

export function registerRemind(program: Command): void {
  program
    .command("remind <when> [text...]")
    .description('set a reminder: "30m", "1h30m", "at 3pm", "tomorrow 9:00" or "every 2h"')
    .option(...JSON_OPTION)
    .action(async (when: string, text: string[], options: JsonOption) => {
      const reminder = await call("reminders.add", {
        words: [when, ...text],
        utcOffset: -new Date().getTimezoneOffset(),
      });
      show(options, reminder, () => [printable(`Reminder ${reminder.id} is due ${dueOf(reminder)}: ${reminder.text}`)]);
    });

  program
    .command("reminders")
    .description("list the reminders that are still to come")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("reminders.list", {}), (reminders) =>
        reminders.length === 0
          ? ["There are no reminders."]
          : table(reminders.map((reminder) => [paint("bold", reminder.id), dueOf(reminder), printable(reminder.text)])),
      );
    });

  program
    .command("unremind <id>")
    .description("cancel a reminder")
    .action(async (id: string) => say(`Cancelled: ${(await call("reminders.cancel", { id })).text}`));
}

function dueOf({ due, every }: OutputOf<"reminders.add">): string {
  const time = new Date(due).toLocaleString(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });
  return `${formatRelative(due, Date.now())} (${time})${every ? `, then every ${formatDuration(every)}` : ""}`;
}
