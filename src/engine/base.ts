import type { Outreach } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { Event, EventDraft, Origin, Route } from "../core/event.ts";
import type { Feature } from "../core/feature.ts";
import type { SettingsSource } from "../core/settings.ts";
import type { Controls } from "../store/controls.ts";
import type { Store } from "../store/index.ts";
import type { Bulletins } from "./bulletins.ts";
import type { Registry } from "./checks/registry.ts";
import type { Changes } from "./intake/changes.ts";
import type { Machine } from "./machine.ts";
import type { Pending } from "./waiting.ts";

/** What an event takes from whatever caused it, unless its draft says otherwise. */
export interface Parent extends Route {
  origin: Origin;
  turn?: string;
  subagent?: string;
  /** How many events led to it. */
  depth?: number;
}

/** A stored event, on its way to the rules. */
export interface Recorded {
  seq: number;
  event: Event;
  depth: number;
}

/** The writes of one `write`. */
export interface Unit {
  readonly now: number;
  /** Stores an event, with all that listeners write for it. False if its id was seen before. */
  emit(draft: EventDraft, parent?: Parent): boolean;
  /** Stores what a context has gathered. */
  save(changes: Changes | undefined, parent: Parent): void;
}

export interface EngineParts {
  store: Store;
  clock: Clock;
  machine: Machine;
  settings: SettingsSource;
  features: readonly Feature<unknown>[];
  outreach?: Outreach;
  log(message: string): void;
}

/** What every part of the engine stands on. */
export interface Base extends EngineParts {
  registry: Registry;
  controls: Controls;
  bulletins: Bulletins;
  /** Every check, tick and job in flight. */
  work: Pending;
  /** The contexts whose code is waiting for something, and has not been saved. */
  unsaved: Set<{ changes?: Changes }>;
  /**
   * The one way to write: all of `work`, or none of it if it throws. It must not wait. The rules then get its events,
   * and `awaited` collects those of their checks that a hook should wait for.
   */
  write<Result>(work: (unit: Unit) => Result, awaited?: Pending): Result;
  /** As `write`, and resolves once it is on disk. */
  writeDurably<Result>(work: (unit: Unit) => Result): Promise<Result>;
}
