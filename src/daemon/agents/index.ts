import type { Hono } from "hono";
import type { Diagnosis } from "../../core/feature.ts";
import { diagnoseInstallations } from "../../hosts/install/diagnose.ts";
import type { Daemon } from "../daemon.ts";
import { AgentRoutes } from "./routes.ts";

/** Adds the routes that adapters use, and returns the way to end what they hold open. */
export function mountAgents(app: Hono, daemon: Daemon): () => void {
  const routes = new AgentRoutes(daemon);
  routes.mount(app);
  return () => routes.close();
}

export async function diagnoseAgents({ paths }: Daemon): Promise<Diagnosis[]> {
  return diagnoseInstallations(paths, Date.now());
}
