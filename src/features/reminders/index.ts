import * as z from "zod";
import type { Context } from "../../core/context.ts";
import { formatLateness } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineCommand, defineFeature } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { plural } from "../../core/text.ts";
import { describeRepeat, localitySchema, nextRepeat, splitWhen, type When } from "../../when/index.ts";
import { heldNote } from "../pauses.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "reminder.due": { id: string };
  }
}

interface Reminder extends When {
  id: string;
  text: string;
}

/** With its repeat in words, for an editor. */
type ListedReminder = Reminder & { repeats?: string };

const RULE = "reminder";
const LONGEST_TEXT = 2000;
const MOST_REMINDERS = 1000;

const table = defineTable<Reminder>("reminders");

function listed(reminder: Reminder): ListedReminder {
  return { ...reminder, repeats: describeRepeat(reminder) };
}

function upcoming(context: Context): ListedReminder[] {
  return context
    .table(table)
    .list()
    .sort((a, b) => a.due - b.due)
    .map(listed);
}

function arm({ table: rows, schedule }: Context, reminder: Reminder): void {
  rows(table).put(reminder.id, reminder);
  schedule(`reminder:${reminder.id}`, reminder.due, {
    kind: "reminder.due",
    project: undefined,
    data: { id: reminder.id },
  });
}

const rule = defineRule({
  name: RULE,
  label: "Reminder",
  description: "A reminder that you set has come due",
  on: "reminder.due",
  scope: "user",
  keep: true,
  check(context) {
    const { event, now } = context;
    const reminder = context.table(table).get(event.data.id);
    if (!reminder || context.cause === "forced") return undefined;
    const { id, text, due } = reminder;
    const next = nextRepeat(reminder, now);
    if (next) arm(context, { ...reminder, due: next.due });
    else context.table(table).delete(id);

    const notes = [formatLateness(due, now), next?.missed && `${plural(next.missed, "repeat")} missed`].filter(Boolean);
    return {
      key: id,
      text: notes.length > 0 ? `${text} (${notes.join(", ")})` : text,
      promised: true,
      actions: [{ id: "done", label: "Done", handler: "done", afar: "always" }],
    };
  },
  handlers: { done: () => ({ done: "Done." }) },
});

export const reminders = defineFeature({
  name: "reminders",
  rules: [rule],
  events: ["reminder.due"],
  tables: [table],
  views: { reminders: { read: upcoming } },
  commands: {
    "reminders.add": defineCommand({
      input: z.object({
        words: z.array(z.string()).min(1),
        ...localitySchema.shape,
        /** For a client that cannot wait for the answer. It begins with a letter, so it is none of the numbered ones. */
        id: z
          .string()
          .regex(/^[a-z]\w{0,39}$/)
          .optional(),
      }),
      run(context, { words, id, ...locality }): ListedReminder & { guess?: string; held?: string } {
        const { rest, guess, ...when } = splitWhen(words, context.now, locality);
        const text = rest.join(" ").trim();
        if (text === "") throw new Refusal('Say what to remind you of, as in "remind 30m Stand up".');
        if (text.length > LONGEST_TEXT) throw new Refusal(`A reminder holds up to ${LONGEST_TEXT} characters.`);
        if (context.table(table).list().length >= MOST_REMINDERS) {
          throw new Refusal(`There are ${MOST_REMINDERS} reminders already. Cancel one first.`);
        }
        const reminder = { id: id ?? String(context.nextNumber("reminders")), text, ...when };
        arm(context, reminder);
        return { ...listed(reminder), guess, held: heldNote(context, RULE, reminder.due) };
      },
    }),
    "reminders.list": defineCommand({
      input: z.object({}),
      openToAgents: "to read",
      run: upcoming,
    }),
    "reminders.cancel": defineCommand({
      input: z.object({ id: z.string() }),
      run(context, { id }): Reminder {
        const reminder = context.table(table).get(id);
        if (!reminder) throw new Refusal(`There is no reminder "${id}". \`tactful reminders\` lists them.`);
        context.table(table).delete(id);
        context.unschedule(`reminder:${id}`);
        context.withdraw(RULE, { key: id });
        return reminder;
      },
    }),
  },
});
