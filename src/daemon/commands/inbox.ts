import * as z from "zod";
import { FEATURES } from "../../features/index.ts";
import { CATCH_UP, command } from "./command.ts";

const id = z.string();
const STATUS_PARTS = FEATURES.flatMap(({ statusline = {} }) => Object.entries(statusline));

export const inboxCommands = {
  check: command({
    openToAgents: "to read",
    input: z.object({ rule: z.string().optional() }),
    async run({ daemon: { engine }, project }, { rule }) {
      await engine.catchUp(CATCH_UP);
      return engine.check(project, rule);
    },
  }),
  inbox: command({
    openToAgents: "to read",
    input: z.object({ here: z.boolean().default(false) }),
    async run({ daemon: { engine }, project }, { here }) {
      await engine.catchUp(CATCH_UP);
      return engine.inbox(here ? { project } : undefined);
    },
  }),
  "inbox.verify": command({
    openToAgents: "to read",
    input: z.object({ id }),
    run: async ({ daemon }, input) => (await daemon.engine.actions.verify(input.id)) ?? null,
  }),
  act: command({
    closedToRules: true,
    input: z.object({
      id,
      action: z.string(),
      input: z.string().optional(),
      pid: z.int().positive().optional(),
      from: z.string().max(40).optional(),
    }),
    run: ({ daemon }, request) => daemon.engine.actions.begin(request),
  }),
  "act.finish": command({
    input: z.object({ id, succeeded: z.boolean() }),
    run: ({ daemon }, input) => daemon.engine.actions.finish(input.id, input.succeeded),
  }),
  dismiss: command({
    input: z.object({ id }),
    run: ({ daemon }, input) => daemon.engine.actions.dismiss(input.id),
  }),
  statusline: command({
    openToAgents: "to read",
    input: z.object({}),
    despiteBadConfig: true,
    async run({ daemon: { engine }, project }) {
      const count = engine.inbox({ project }).filter(({ snoozedUntil }) => snoozedUntil === undefined).length;
      const { focused } = engine.status();
      const read = STATUS_PARTS.map(async ([name, part]) => {
        // A part that fails must not take the line with it.
        const { text, value } = (await engine.run({ project, origin: "person" }, part).catch(() => undefined)) ?? {};
        return { name, text, value };
      });
      const parts = await Promise.all(read);
      const text = [focused && "FOCUS", count, ...parts.map((part) => part.text)].filter(Boolean).join(" ");
      return { text, count, focused, ...Object.fromEntries(parts.map(({ name, value }) => [name, value])) };
    },
  }),
};
