import type { Hono } from "hono";
import type { Diagnosis } from "../../core/feature.ts";
import type { Daemon } from "../daemon.ts";

/** Adds the routes that adapters use, and returns the way to end what they hold open. */
export function mountAgents(_app: Hono, _daemon: Daemon): () => void {
  return () => {};
}

export async function diagnoseAgents(_daemon: Daemon): Promise<Diagnosis[]> {
  return [];
}
