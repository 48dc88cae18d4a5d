import { basename } from "node:path";
import type { Hono } from "hono";
import type { Daemon } from "../daemon.ts";

export const faceCommands = {};

/** Takes nudges to the person, and returns the way to stop. */
export function mountFaces(_app: Hono, { engine, desktop }: Daemon): () => void {
  return engine.subscribe((notice) => {
    if (notice.type === "digest") desktop.notify({ title: "Tactful", text: notice.text, project: undefined });
    if (notice.type !== "nudge" || !notice.interrupt) return;
    const { label, text, project } = notice.entry;
    desktop.notify({ title: project ? `${label} · ${basename(project)}` : label, text, project: project ?? undefined });
  });
}
