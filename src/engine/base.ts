import type { Clock } from "../core/clock.ts";
import type { Feature } from "../core/feature.ts";
import type { SettingsSource } from "../core/settings.ts";
import type { Store } from "../store/index.ts";
import type { Registry } from "./checks/registry.ts";
import type { Controls } from "./decide/controls.ts";
import type { Notices } from "./deliver/notices.ts";
import type { Machine } from "./machine.ts";

/** What every part of the engine stands on. */
export interface Base {
  store: Store;
  clock: Clock;
  machine: Machine;
  settings: SettingsSource;
  features: readonly Feature<unknown>[];
  registry: Registry;
  controls: Controls;
  notices: Notices;
  log(message: string): void;
}
