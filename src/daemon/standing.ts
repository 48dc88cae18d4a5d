import { existsSync } from "node:fs";
import { SECOND } from "../core/duration.ts";
import { installedBuild } from "../system/build.ts";
import { statOf } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";

export interface Departure {
  reason: string;
  /** It starts its successor. Otherwise the next client does. */
  relaunch?: boolean;
  /** No client may come for a long time, so the person is told. */
  unannounced?: boolean;
}

/** An upgrade or a rebuild takes the installation away for a while. */
const LONGEST_REPLACEMENT = 8 * SECOND;

/** A new file may get the inode of a deleted one, but not its time of birth. */
function identityOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats && `${stats.ino}:${stats.birthtimeMs}`;
}

/** What a daemon depends on outside itself: its lock, socket, database and installation. */
export class Standing {
  readonly #paths: Paths;
  readonly #build = installedBuild() ?? 0;
  readonly #lock: string | undefined;
  #socket: string | undefined;
  #uninstalledAt: number | undefined;

  /** Call it as soon as the lock is taken. */
  constructor(paths: Paths) {
    this.#paths = paths;
    this.#lock = identityOf(paths.lock);
  }

  listening(): void {
    this.#socket = identityOf(this.#paths.socket);
  }

  /** Otherwise the path may be a successor's. */
  ownsSocket(): boolean {
    return identityOf(this.#paths.socket) === this.#socket;
  }

  /** Why the daemon must leave now. `clientBuild` is 0 unless a client asks that could start another. */
  departure(storeFault: string | undefined, clientBuild: number): Departure | undefined {
    if (identityOf(this.#paths.lock) !== this.#lock) return { reason: "its state folder is gone" };
    if (storeFault) return { reason: storeFault, relaunch: true };
    if (!this.ownsSocket()) return { reason: "its socket is gone", relaunch: true };
    return this.#outlived(clientBuild);
  }

  #outlived(clientBuild: number): Departure | undefined {
    const build = installedBuild();
    const now = performance.now();
    this.#uninstalledAt = build === undefined ? (this.#uninstalledAt ?? now) : undefined;
    if (this.#uninstalledAt !== undefined) {
      const reason = "its copy of Tactful was removed";
      if (clientBuild > 0) return { reason };
      return now - this.#uninstalledAt > LONGEST_REPLACEMENT ? { reason, unannounced: true } : undefined;
    }
    if (!existsSync(process.execPath))
      return { reason: "its Node was removed", relaunch: clientBuild === 0, unannounced: clientBuild === 0 };
    if (build !== this.#build) return { reason: "Tactful was upgraded", relaunch: true };
    return clientBuild > this.#build ? { reason: "a newer installation is taking over" } : undefined;
  }
}
