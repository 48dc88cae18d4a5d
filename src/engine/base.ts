import type { Clock } from "../core/clock.ts";
import type { Feature } from "../core/feature.ts";
import type { SettingsSource } from "../core/settings.ts";
import type { Store } from "../store/index.ts";
import type { Controls } from "./controls.ts";
import type { Machine } from "./machine.ts";
import type { Notices } from "./notices.ts";
import type { Registry } from "./registry.ts";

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
