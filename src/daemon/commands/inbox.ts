import * as z from "zod";
import { CATCH_UP, command } from "./command.ts";

const id = z.string();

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
    input: z.object({ id, action: z.string(), input: z.string().optional(), pid: z.int().positive().optional() }),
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
      const todo = await engine.run({ project, origin: "person" }, ({ service }) => service("todos")?.progress());
      const text = [focused && "FOCUS", count, todo && `${todo.done}/${todo.total}`].filter(Boolean).join(" ");
      return { text, count, focused, todo };
    },
  }),
};
