import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import type { FaceMessage, Opening } from "../daemon/faces/protocol.ts";
import type { View } from "../daemon/faces/view.ts";
import { Client } from "./index.ts";

export type { View };

const RETRY_AFTER = 500;

const PANEL = `panel-${process.pid}`;

/** Tells the daemon that the person has pressed a key in this panel. */
export async function reportInput(): Promise<void> {
  const update = JSON.stringify({ presence: { focused: true, stillFor: 0 } });
  const response = await new Client({ start: "never" }).post(`/v1/faces/${PANEL}/update`, update).catch(() => {});
  response?.resume();
}

/**
 * The daemon's view for a panel in this client's folder, whenever it changes. While there is no daemon it gives the
 * reason, and keeps trying. It does not undo `daemon stop`.
 */
export async function* followView(person: Client): AsyncGenerator<View | { lost: string }> {
  const { cwd = "/", env } = person.whereabouts;
  const opening: Opening = { id: PANEL, kind: "panel", profile: { cwd, env }, panel: cwd };
  const client = new Client({ start: "unless-stopped" });
  for (;;) {
    try {
      const response = await client.post("/v1/faces", JSON.stringify(opening));
      for await (const line of createInterface({ input: response })) {
        const message: FaceMessage | { error: string } = JSON.parse(line);
        if ("error" in message) throw new Error(message.error);
        if (message.type === "view") yield message.view;
      }
      yield { lost: "Reconnecting…" };
    } catch (error) {
      yield { lost: (error as NodeJS.ErrnoException).code === "ECONNRESET" ? "Reconnecting…" : messageOf(error) };
    }
    await delay(RETRY_AFTER);
  }
}
