import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import { diagnoseInstallations } from "../../hosts/install/diagnose.ts";
import { readReceipts } from "../../hosts/install/receipts.ts";
import { refreshInstallation } from "../../hosts/install/refresh.ts";
import type { Call } from "../commands/command.ts";
import type { Daemon } from "../daemon.ts";
import type { Router } from "../router.ts";
import { AgentRoutes } from "./routes.ts";

/** Adds the routes that adapters use, and returns the way to end what they hold open. */
export function mountAgents(router: Router, daemon: Daemon): () => void {
  const routes = new AgentRoutes(daemon);
  routes.mount(router);
  refreshInstallations(daemon);
  return () => routes.close();
}

/** `doctor` names an installation that this leaves out of date. */
function refreshInstallations({ paths, log }: Daemon): void {
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      return void log(`Could not refresh an installed adapter: ${messageOf(error)}`);
    }
  };
  for (const receipt of attempt(() => readReceipts(paths)) ?? []) attempt(() => refreshInstallation(receipt, paths));
}

export async function diagnoseAgents({ daemon, project, cwd = "/", env }: Call): Promise<Diagnosis[]> {
  return diagnoseInstallations(daemon.paths, { project: project ?? cwd, env }, Date.now());
}
