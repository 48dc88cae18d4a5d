import type { Channel, Outreach, Presence } from "../core/channel.ts";
import type { Diagnosis } from "../core/feature.ts";
import type { InboxEntry } from "../core/nudge.ts";
import { Desktop } from "./desktop/index.ts";
import { Whereabouts } from "./presence/whereabouts.ts";
import type { Surroundings } from "./surroundings.ts";

/** Every way to the person, and what is known of where they are. */
export class Channels implements Outreach {
  readonly desktop: Desktop;
  readonly whereabouts: Whereabouts;
  readonly #around: Surroundings;

  constructor(around: Surroundings) {
    this.#around = around;
    this.desktop = new Desktop(around);
    this.whereabouts = new Whereabouts(around);
  }

  start(): void {
    this.#around.engine().subscribe((bulletin) => {
      if (bulletin.type !== "event") return;
      const { kind, origin, conversation, at } = bulletin.event;
      if (kind === "prompt.submitted" && origin === "person") this.whereabouts.notePrompt(conversation, at);
    });
  }

  async diagnose(project: string | undefined): Promise<Diagnosis[]> {
    return [await this.desktop.diagnose(project)];
  }

  channels(): Channel[] {
    return [this.desktop];
  }

  presenceFor(entries: InboxEntry[]): Promise<Presence[]> {
    const canPush = this.channels().some(({ rung }) => rung === "afar");
    return this.whereabouts.presenceFor(entries, canPush);
  }
}
