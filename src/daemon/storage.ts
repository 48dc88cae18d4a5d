import { readdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import type { Diagnosis } from "../core/feature.ts";
import type { InboxEntry } from "../core/nudge.ts";
import { defineTable } from "../core/table.ts";
import type { Daemon } from "./daemon.ts";

const SAY_AGAIN_AFTER = HOUR;
const LEAST_ROOM = 1024 * 1024;
/** Larger than a usual commit, so that it does not fit where they would not. */
const PROBE = "x".repeat(32 * 1024);
const probes = defineTable<string>("daemon.probe");

/** While nothing can be saved, nothing reaches the inbox. This tells the person so, and rings what should have rung. */
export class UnsavedNews {
  readonly #daemon: Daemon;
  readonly #tell: (text: string) => void;
  readonly #rung = new Set<string>();
  #saidAt = -Infinity;

  constructor(daemon: Daemon, tell: (text: string) => void) {
    this.#daemon = daemon;
    this.#tell = tell;
  }

  writeFailed(error: Error): void {
    const { store, paths } = this.#daemon;
    // The next daemon says what became of files that are gone.
    if (store.db.fault() || performance.now() - this.#saidAt < SAY_AGAIN_AFTER) return;
    this.#saidAt = performance.now();
    this.#rung.clear();
    const cause = messageOf(error.cause);
    this.#tell(`Tactful cannot save (${cause}). Agents get no reminders until there is room for ${paths.state}.`);
  }

  /** Each later try finds the same nudge again. */
  ring({ rule, project, key, label, text }: InboxEntry): void {
    const slot = JSON.stringify([rule, project, key]);
    if (!this.#rung.has(slot) && !this.#daemon.store.db.fault()) this.#tell(`${label}: ${text}`);
    this.#rung.add(slot);
  }
}

export async function diagnoseDatabase({ store, paths }: Daemon): Promise<Diagnosis> {
  const name = "database";
  const loss = "No reminder, todo or report of an agent is kept until there is room.";
  try {
    await store.db.durably(() => {
      for (const row of [PROBE, undefined]) store.rows.put(probes, "", "", row, 0);
    });
  } catch (error) {
    return { name, status: "problem", text: `${messageOf(error)} ${loss}` };
  }
  const { bavail, bsize } = statfsSync(paths.state);
  if (bavail * bsize < LEAST_ROOM)
    return { name, status: "problem", text: `The disk of ${paths.state} is full, so writes will soon fail.` };
  const damaged = readdirSync(paths.state).findLast((file) => /\.damaged-.*Z$/.test(file));
  if (!damaged) return { name, status: "ok", text: paths.database };
  const text = `A damaged database was set aside as ${join(paths.state, damaged)}. Delete it once you no longer want it.`;
  return { name, status: "warning", text };
}
