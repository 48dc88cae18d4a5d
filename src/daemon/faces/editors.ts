import type { InboxEntry } from "../../core/nudge.ts";
import type { Climbing } from "../../engine/deliver/outbox.ts";
import type { Daemon } from "../daemon.ts";
import type { Face } from "./face.ts";

/** The editors' rung of the ladder. Only an editor knows when the typing pauses, so it takes what is on offer. */
export class Editors {
  readonly #daemon: Daemon;
  readonly #claims = new WeakMap<Face, { claimed: Climbing; release(): void }>();

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
  }

  /** Says an entry in passing, in the editor that was used last. */
  mention({ project, label, text }: InboxEntry): void {
    this.#daemon.roster.editors(project)[0]?.send({ type: "notify", text: `${label}: ${text}` });
  }

  /** Says something that is no entry, in the editor that the person is in, or else on the desktop. */
  say(text: string): void {
    const editor = this.#daemon.roster.front();
    if (editor) editor.send({ type: "notify", text });
    else void this.#daemon.channels.desktop.say(text);
  }

  offerFor(face: Face): Climbing | undefined {
    const { roster, engine } = this.#daemon;
    return face === roster.front() ? engine.ladder.offers().find(({ entry }) => face.covers(entry.project)) : undefined;
  }

  /** The most urgent interruption that is still true. The editor then says whether it showed it. */
  async claim(face: Face): Promise<InboxEntry | undefined> {
    const { ladder } = this.#daemon.engine;
    for (let offer = this.offerFor(face); offer; offer = this.offerFor(face)) {
      const release = ladder.take(offer);
      const claimed = await ladder.confirm(offer);
      if (claimed && this.#daemon.roster.get(face.id) === face) {
        this.settle(face, false);
        this.#claims.set(face, { claimed, release });
        return claimed.entry;
      }
      release();
    }
    return undefined;
  }

  /** Ends an editor's claim. What it did not show is on offer again. */
  settle(face: Face, isShown: boolean): void {
    const { ladder } = this.#daemon.engine;
    const claim = this.#claims.get(face);
    if (!claim) return;
    this.#claims.delete(face);
    claim.release();
    if (isShown) ladder.record(claim.claimed, "interrupted", "your editor showed it");
    else ladder.lookAgain();
  }
}
