import * as z from "zod";
import { listRules } from "../rule-list.ts";
import { CATCH_UP, type Call, command, lengthOf } from "./command.ts";
import { tryRules } from "./try-rules.ts";

const rule = z.string().optional();

function nameOf({ daemon, project }: Call, name: string | undefined): string | undefined {
  return name === undefined ? undefined : daemon.engine.rule(project, name).name;
}

export const ruleCommands = {
  list: command({
    openToAgents: "to read",
    input: z.object({}),
    async run({ daemon, project }) {
      await daemon.engine.catchUp(CATCH_UP);
      return listRules(daemon, project);
    },
  }),
  why: command({
    openToAgents: "to read",
    input: z.object({ rule }),
    async run(call, input) {
      await call.daemon.engine.catchUp(CATCH_UP);
      return call.daemon.engine.explain.why(call.project, nameOf(call, input.rule));
    },
  }),
  "rule.try": tryRules,
  stats: command({
    openToAgents: "to read",
    input: z.object({}),
    run: ({ daemon }) => daemon.engine.stats(),
  }),
  /** Without `enabled` it toggles. Without a rule it throws the main switch. */
  switch: command({
    input: z.object({ rule, enabled: z.boolean().optional() }),
    async run({ daemon: { engine }, project }, input) {
      const target = input.rule === undefined ? undefined : engine.rule(project, input.rule);
      const enabled = input.enabled ?? !engine.switches.isOn(target);
      await engine.switches.setEnabled(target, enabled);
      return { enabled, tactfulEnabled: engine.switches.isOn(undefined) };
    },
  }),
  snooze: command({
    input: z.object({ rule: z.string(), duration: z.string().default("30m") }),
    async run({ daemon: { engine }, project }, input) {
      return { until: await engine.switches.snooze(engine.rule(project, input.rule).name, lengthOf(input.duration)) };
    },
  }),
  "inbox.snooze": command({
    input: z.object({ id: z.string(), duration: z.string() }),
    run: ({ daemon }, { id, duration }) => daemon.engine.switches.snoozeEntry(id, lengthOf(duration)),
  }),
  reset: command({
    input: z.object({ rule }),
    run: (call, input) => call.daemon.engine.switches.reset(nameOf(call, input.rule)),
  }),
  focus: command({
    input: z.object({ duration: z.string().optional() }),
    async run({ daemon }, { duration }) {
      return { until: await daemon.engine.switches.focus(duration === undefined ? undefined : lengthOf(duration)) };
    },
  }),
  unfocus: command({
    input: z.object({}),
    run: async ({ daemon }) => (await daemon.engine.switches.unfocus()) ?? null,
  }),
};
