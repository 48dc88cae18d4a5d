import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import { hasTerminal } from "../ask.ts";
import { call } from "../connect.ts";
import { usesColour } from "../output.ts";

export function registerPanel(program: Command): void {
  program
    .command("panel")
    .description("watch and act on nudges, agents, todos, reminders and rules, live")
    .action(async () => {
      if (!hasTerminal()) throw new Refusal("The panel needs a terminal. `tactful inbox` prints the same nudges.");
      const [{ runPanel }] = await Promise.all([loadPanel(), call("status", {})]);
      await runPanel();
    });
}

/** React and ink read these as they load. The commands that the panel runs must see the person's own values. */
async function loadPanel(): Promise<typeof import("../../panel/index.ts")> {
  const own = process.env;
  process.env = { ...own, NODE_ENV: "production", FORCE_COLOR: usesColour() ? "1" : "0" };
  try {
    return await import("../../panel/index.ts");
  } finally {
    process.env = own;
  }
}
