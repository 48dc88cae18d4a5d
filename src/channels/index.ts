import type { Channel, Outreach, Presence } from "../core/channel.ts";
import type { Diagnosis } from "../core/feature.ts";
import type { InboxEntry } from "../core/nudge.ts";
import { Desktop } from "./desktop/index.ts";
import { Whereabouts } from "./presence/whereabouts.ts";
import { PushChannels } from "./push/index.ts";
import type { Surroundings } from "./surroundings.ts";

/** Every way to the person, and what is known of where they are. */
export class Channels implements Outreach {
  readonly desktop: Desktop;
  readonly push: PushChannels;
  readonly whereabouts: Whereabouts;
  readonly #around: Surroundings;

  constructor(around: Surroundings) {
    this.#around = around;
    this.desktop = new Desktop(around);
    this.push = new PushChannels(around);
    this.whereabouts = new Whereabouts(around);
  }

  start(): void {
    this.push.all();
    this.#around.engine().subscribe((bulletin) => {
      if (bulletin.type !== "event") return;
      const { kind, origin, conversation, at } = bulletin.event;
      if (kind === "prompt.submitted" && origin === "person") this.whereabouts.notePrompt(conversation, at);
    });
  }

  async diagnose(project: string | undefined): Promise<Diagnosis[]> {
    return [await this.desktop.diagnose(project), ...this.push.diagnose()];
  }

  channels(): Channel[] {
    // Of the channels at the desk, the first that takes an entry keeps it from the others.
    return [this.#around.page?.channel ?? [], this.desktop, this.push.all()].flat();
  }

  presenceFor(entries: InboxEntry[]): Promise<Presence[]> {
    return this.whereabouts.presenceFor(entries, this.push.all().length > 0);
  }

  close(): void {
    this.push.close();
  }
}
