// A project's todos are stored under a key that never changes. Its home says in which folder the project now lives.

import type { Context } from "../../../core/context.ts";
import { DAY, MINUTE } from "../../../core/duration.ts";
import { defineTable } from "../../../core/table.ts";
import { descendsFrom, type Identity, identityOf, isAround, isSame, type Sighting, sight } from "./sighting.ts";

/** How strongly a folder may claim the todos of one that was seen earlier. */
const CLAIM = { none: 0, copy: 1, moveAcrossDevices: 2, sameFolder: 3 } as const;

export interface Home {
  key: string;
  path: string;
  /** Absent until the folder has been found. */
  seen?: Sighting;
  /** When it was first looked for in vain. */
  missedAt?: number;
  /** The todos went to a folder that only resembled this one, so a better claim takes them back. */
  takenFrom?: { seen: Sighting; claim: number; at: number };
}

/** By key, for the projects that have had a list. */
export const homeTable = defineTable<Home>("todo_homes");
/** By path: what stood there last, and its key. It saves the search, and remembers that a copy is a project of its own. */
export const pathTable = defineTable<Identity & { key: string }>("todo_paths", { lifetime: 365 * DAY });

/** The key of the context's project. All folders outside any project share one. */
export function keyOf(context: Context): string {
  const path = context.project;
  if (path === undefined) return "";
  const [homes, paths] = [context.table(homeTable), context.table(pathTable)];
  const [known, identity] = [paths.get(path), identityOf(path)];
  if (!identity) return known?.key ?? path;
  if (known?.folder === identity.folder && known.git === identity.git) {
    const home = homes.get(known.key);
    if (home?.path === path && Date.now() - (home.seen?.at ?? 0) > MINUTE) noteHome(context, known.key);
    if (!home || home.path === path) return known.key;
  }

  const here = sight(path);
  const claimed = here && claimedHome(homes.list(), here);
  if (claimed) homes.put(claimed.key, claimed);
  let key = claimed?.key ?? `${path} ${identity.folder}`;
  while (!claimed && homes.get(key)) key += "+";
  paths.put(path, { ...identity, key });
  return key;
}

/** Records what the context's project looks like now, by which it will be recognised after a move. */
export function noteHome(context: Context, key: string): void {
  const path = context.project;
  if (path === undefined) return;
  const homes = context.table(homeTable);
  const [home, seen] = [homes.get(key), sight(path)];
  if (seen || !home) homes.put(key, { key, path, seen, takenFrom: home?.takenFrom });
}

/** Looks for the folders that are known only by their path, so that they too can be followed. */
export function findUnseenHomes(context: Context): void {
  const homes = context.table(homeTable);
  for (const home of homes.list()) {
    if (home.seen || home.missedAt !== undefined) continue;
    const seen = sight(home.path);
    homes.put(home.key, seen ? { ...home, seen } : { ...home, missedAt: Date.now() });
  }
}

/** The homes whose folder is no longer at its path. */
export function strandedHomes(context: Context): Home[] {
  return context
    .table(homeTable)
    .list()
    .filter((home) => {
      const there = sight(home.path);
      return !there || !claimOn(home, there);
    });
}

/** The home that this folder has the best claim on, as it is once it has moved here. */
function claimedHome(homes: Home[], here: Sighting): Home | undefined {
  const [best] = homes
    .flatMap((home) => claimOn(home, here) ?? [])
    .sort((a, b) => b.claim - a.claim || b.lastSeenAt - a.lastSeenAt);
  return best && { key: best.key, path: here.path, seen: here, takenFrom: best.takenFrom };
}

function claimOn(
  { key, path, seen, missedAt = Infinity, takenFrom }: Home,
  here: Sighting,
): (Pick<Home, "key" | "takenFrom"> & { claim: number; lastSeenAt: number }) | undefined {
  const found = { key, lastSeenAt: seen?.at ?? 0 };
  // A folder that was missed may have been on a disk that was not mounted.
  if (!seen) return path === here.path && here.arrivedAt < missedAt ? { ...found, claim: CLAIM.sameFolder } : undefined;
  const claim = claimOf(seen, here);
  if (claim === CLAIM.sameFolder) return { ...found, claim, takenFrom };
  if (claim !== CLAIM.none) return { ...found, claim, takenFrom: { seen, claim, at: here.at } };

  if (!takenFrom) return undefined;
  const rival = claimOf(takenFrom.seen, here);
  if (rival === CLAIM.sameFolder) return { ...found, claim: rival };
  const wasOverlooked = rival > takenFrom.claim && here.arrivedAt < takenFrom.at;
  return wasOverlooked ? { ...found, claim: rival, takenFrom: { ...takenFrom, claim: rival } } : undefined;
}

function claimOf(earlier: Sighting, here: Sighting): number {
  if (isSame(earlier, here)) return CLAIM.sameFolder;
  if (earlier.folder === here.folder || !descendsFrom(earlier, here)) return CLAIM.none;
  const isSameDevice = earlier.device === here.device;
  const stoodBesideIt = isSameDevice && earlier.path !== here.path && here.arrivedAt < earlier.at;
  if (stoodBesideIt || isAround(earlier, here.path)) return CLAIM.none;
  return isSameDevice ? CLAIM.copy : CLAIM.moveAcrossDevices;
}
