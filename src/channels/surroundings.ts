import type { AlertHead, Channel } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { Exec } from "../core/helpers.ts";
import type { SettingsSource } from "../core/settings.ts";
import type { Engine } from "../engine/engine.ts";
import type { Store } from "../store/index.ts";
import { createExec } from "../system/exec.ts";

/** What channels and presence are given by the daemon. */
export interface Surroundings {
  engine(): Engine;
  store: Store;
  clock: Clock;
  settings: SettingsSource;
  stateFolder: string;
  platform: NodeJS.Platform;
  /** What the person's latest client said of their session: its `PATH`, its display, and whether it is remote. */
  session(project?: string): NodeJS.ProcessEnv;
  /** Whether the person is in an editor that shows this project's entries. */
  isInEditor(project: string | null): boolean;
  /** The web page: its channel while it is on, and its link to an alert if a phone can reach it. */
  page?: { channel: Channel | undefined; linkTo(alert: AlertHead): string | undefined };
  log(message: string): void;
}

export function execIn({ session }: Pick<Surroundings, "session">, project?: string): Exec {
  return createExec({ cwd: "/", env: session(project) });
}
