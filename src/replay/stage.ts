import { existsSync } from "node:fs";
import type { Rule } from "../compile/rule.ts";
import { Refusal } from "../core/errors.ts";
import { builtInRules } from "../engine/checks/registry.ts";
import { Engine } from "../engine/engine.ts";
import { localMachine, type Machine } from "../engine/machine.ts";
import { ownRules } from "../engine/own-rules.ts";
import { FEATURES } from "../features/index.ts";
import type { TimedReport } from "../hosts/transcriber.ts";
import { openStore, type Store } from "../store/index.ts";
import { VirtualClock } from "../system/virtual-clock.ts";
import { Fence, NEEDS_MACHINE } from "./fence.ts";
import type { Setup } from "./setup.ts";

/** An engine that has nothing real to touch. */
export interface Stage {
  engine: Engine;
  clock: VirtualClock;
  store: Store;
  fence: Fence;
}

export function allBuiltInRules(): Rule[] {
  return builtInRules([...FEATURES, ownRules]);
}

export async function buildStage(
  { settings, rules, switches }: Setup,
  { at, report }: TimedReport,
  { scratch, log }: { scratch: string; log(message: string): void },
): Promise<Stage> {
  const [clock, store, fence] = [new VirtualClock(at), openStore(), new Fence()];
  const local = localMachine(() => settings);
  const { cwd = "/" } = report;
  const machine: Machine = {
    ...local,
    stateFolder: () => scratch,
    // The transcript may be from another computer, or from a folder that is gone.
    projectOf: existsSync(cwd) ? local.projectOf : (path) => (`${path}/`.startsWith(`${cwd}/`) ? cwd : undefined),
    exists: () => true,
    exec: () => () => Promise.reject(new Refusal(NEEDS_MACHINE)),
  };
  const engine = new Engine({ store, clock, machine, settings: () => settings, features: FEATURES, log });

  const fenced = rules.map((rule) => fence.around(rule));
  engine.setRules("replay", { rules: fenced, level: 1 });
  for (const rule of fenced) {
    const enabled = switches.get(rule.name);
    if (enabled !== undefined) await engine.switches.setEnabled(rule, enabled);
    // A shell rule is left out, even if its event never comes.
    if (rule.text !== undefined && !rule.isPlain) fence.stopped.set(rule.name, NEEDS_MACHINE);
  }
  return { engine, clock, store, fence };
}
