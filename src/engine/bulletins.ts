import { messageOf } from "../core/errors.ts";
import type { Event } from "../core/event.ts";
import type { Outlet } from "../core/finding.ts";
import type { Decision, InboxEntry } from "../core/nudge.ts";
import type { Store } from "../store/index.ts";

export interface Digest {
  text: string;
  entries: InboxEntry[];
}

/** What the engine tells its subscribers, each only once it is on disk. */
export type Bulletin =
  /** An entry has opened. One that may interrupt is on the ladder; any other is worth a word in passing. */
  | { type: "nudge"; entry: InboxEntry; interrupt: boolean }
  /** The one exception: a nudge that should have interrupted, but could not be saved. */
  | { type: "unsaved"; entry: InboxEntry }
  /** Focus mode has ended or the person is back, and these arrived meanwhile. */
  | ({ type: "digest" } & Digest)
  /** The inbox, a switch, the rules or a conversation's state is different. */
  | { type: "changed" }
  /** This conversation may be due something while it is idle. */
  | { type: "agent"; conversation: string }
  | { type: "event"; event: Event }
  | { type: "decision"; decision: Decision; text?: string; outlet?: Outlet };

/** Records the engine's decisions, and tells subscribers what has happened. */
export class Bulletins {
  readonly #subscribers = new Set<(bulletin: Bulletin) => void>();
  readonly #store: Store;
  readonly #log: (message: string) => void;
  #changeIsDue = false;

  constructor(store: Store, log: (message: string) => void) {
    this.#store = store;
    this.#log = log;
  }

  subscribe(subscriber: (bulletin: Bulletin) => void): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  send(bulletin: Bulletin): void {
    const lost = (): void => {
      if (bulletin.type === "nudge" && bulletin.interrupt) this.#publish({ type: "unsaved", entry: bulletin.entry });
    };
    this.#store.db.afterCommit(() => this.#publish(bulletin), lost);
  }

  /** However often it is called, one commit gives one bulletin. */
  changed(): void {
    this.#changeIsDue = true;
    this.#store.db.afterCommit(() => {
      if (!this.#changeIsDue) return;
      this.#changeIsDue = false;
      this.#publish({ type: "changed" });
    });
  }

  /** Tells adapters to ask again, since something that held a nudge may have changed. */
  offerQueued(): void {
    for (const conversation of this.#store.nudges.conversationsWithQueued()) this.send({ type: "agent", conversation });
  }

  /** Stores a decision. The text goes to subscribers only. */
  decided(decision: Decision, text?: string, outlet?: Outlet): void {
    this.#store.history.record(decision);
    this.send({ type: "decision", decision, text, outlet });
  }

  #publish(bulletin: Bulletin): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(bulletin);
      } catch (error) {
        this.#log(`A subscriber failed on a ${bulletin.type} bulletin: ${messageOf(error)}`);
      }
    }
  }
}
