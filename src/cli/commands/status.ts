import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import { plural, printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, shortPath, show } from "../output.ts";
import { table } from "../table.ts";

const STATUS_COLOURS = { ok: "green", warning: "yellow", problem: "red" } as const;

export function registerStatus(program: Command): void {
  program
    .command("status")
    .description("print the switches, the counts and the projects being watched")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => show(options, await call("status", {}), renderStatus));

  program
    .command("doctor")
    .description("look for faults in the set-up; exits 1 if there is one")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const diagnoses = await diagnose();
      show(options, diagnoses, () =>
        table(
          diagnoses.map(({ name, status, text }) => [
            paint(STATUS_COLOURS[status], status),
            printable(name),
            printable(text),
          ]),
        ),
      );
      if (diagnoses.some(({ status }) => status === "problem")) process.exitCode = 1;
    });
}

async function diagnose(): Promise<Diagnosis[]> {
  try {
    const { pid, startedAt } = await call("ping", {});
    const text = `pid ${pid}, started ${formatRelative(startedAt, Date.now())}`;
    return [{ name: "daemon", status: "ok", text }, ...(await call("doctor", {}))];
  } catch (error) {
    return [{ name: "daemon", status: "problem", text: messageOf(error) }];
  }
}

function renderStatus(status: OutputOf<"status">): string[] {
  const { enabled, focused, focusUntil, project, trust, rules, rulesEnabled, rulesBroken, inbox, agents, projects } =
    status;
  const ignored = trust === "untrusted" || trust === "changed" ? ` (.tactful is ${trust})` : "";
  const rows = {
    Tactful: enabled ? "on" : "off",
    Focus: focused ? `on${focusUntil ? `, ends ${formatRelative(focusUntil, Date.now())}` : ""}` : "off",
    Project: project ? shortPath(project) + ignored : "none",
    Rules: `${rulesEnabled} of ${rules} on${rulesBroken > 0 ? `, ${rulesBroken} broken` : ""}`,
    Inbox: plural(inbox, "entry", "entries"),
    Agents: `${agents} live`,
    Watching: projects.map(shortPath).join(", ") || "nothing",
  };
  return table(Object.entries(rows).map(([name, value]) => [paint("dim", name), printable(value)]));
}
