import type { Clock } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Forge } from "./api/forge.ts";
import type { Books } from "./books.ts";
import type { Slots } from "./pacing.ts";
import type { Repository } from "./repositories.ts";
import type { ForgeSettings, Policy } from "./settings.ts";

/** What a job has to work with. */
export interface Desk {
  repository: Repository;
  forge: Forge;
  settings: ForgeSettings;
  policy: Policy;
  clock: Clock;
  /** Aborts when the daemon stops, or the repository is removed. */
  signal: AbortSignal;
  /** Bounds the agents that run at once. */
  agents: Slots;
  /** Runs one transaction. For a turn or a post, it resolves only once that is on disk. */
  transact<Result>(work: (books: Books) => Result): Promise<Result>;
}

/** A failure that waiting will not cure. The job is set aside for `forge retry`, and the person is told. */
export class NeedsPerson extends Refusal {}
