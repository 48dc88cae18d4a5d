import type { Command } from "commander";
import { once } from "../../core/once.ts";
import { printable } from "../../core/text.ts";
import { describeWhen } from "../../when/describe.ts";
import type { When } from "../../when/index.ts";
import { ownLocality } from "../../when/locality.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, say, show, warn } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

const FOR_AGENT = /^--(agent|conversation(=.*)?)$/;
const locality = once(() => ownLocality(process.env));

interface RemindOptions extends JsonOption {
  agent?: boolean;
  conversation?: string;
}

export function registerRemind(program: Command): void {
  program
    .command("remind <when> [text...]")
    .description('set a reminder: "30m", "at 3pm", "tomorrow 9:00", "every 2h" or "every weekday at 9"')
    .option("--agent", "wake this project's agent with it, instead of telling you")
    .option("--conversation <name>", "the agent to wake, as `tactful agents` names it")
    .option(...JSON_OPTION)
    .action(remind);

  program
    .command("reminders")
    .description("list the reminders and the agents' timers that are still to come")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const all = [...(await call("reminders.list", {})), ...(await call("timers.list", {}))];
      all.sort((a, b) => a.due - b.due);
      show(options, all, () =>
        all.length === 0
          ? ["There are no reminders."]
          : table(
              all.map((each) => [
                paint("bold", each.id),
                dueOf(each),
                printable("agent" in each ? `for ${each.agent}: ${each.text}` : each.text),
              ]),
            ),
      );
    });

  program
    .command("unremind <id>")
    .description("cancel a reminder, or an agent's timer")
    .action(async (id: string) => {
      const { text } = await call(/^t\d+$/i.test(id) ? "timers.cancel" : "reminders.cancel", { id });
      say(`Cancelled: ${text}`);
    });
}

async function remind(when: string, text: string[], options: RemindOptions): Promise<void> {
  const { agent, conversation } = options;
  // The text begins where the time ends, which only the daemon knows. So the agent's options may stand anywhere.
  const others = process.argv.filter((word, at, all) => !FOR_AGENT.test(word) && all[at - 1] !== "--conversation");
  if (!text.some((word) => word.includes(" "))) wholeText(text, others);
  const input = { words: [when, ...text], ...locality() };
  if (agent || conversation !== undefined) {
    const timer = await call("timers.add", { ...input, conversation });
    show(options, timer, () => [
      printable(`Timer ${timer.id} for ${timer.agent} is due ${dueOf(timer)}: ${timer.text}`),
    ]);
    warnOf(timer);
    if (!timer.wakes) warn(`${timer.agent} cannot be woken, so the timer may wait for your next prompt.`);
    return;
  }
  const reminder = await call("reminders.add", input);
  show(options, reminder, () => [printable(`Reminder ${reminder.id} is due ${dueOf(reminder)}: ${reminder.text}`)]);
  warnOf(reminder);
}

function warnOf({ guess, held }: { guess?: string; held?: string }): void {
  for (const note of [guess, held]) if (note) warn(printable(note));
}

function dueOf(when: When): string {
  return describeWhen(when, Date.now(), locality());
}
