import { messageOf } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { Outlet } from "../../core/finding.ts";
import type { Candidate } from "../../core/gates/gate.ts";
import { bodyOf } from "../../core/message.ts";
import type { Decision, InboxEntry, Nudge, Outcome } from "../../core/nudge.ts";
import type { Store } from "../../store/index.ts";

/** What the engine tells its outlets, each only once it is on disk. */
export type Notice =
  /** Tell the person: passively, or with a menu or a desktop notification. */
  | { type: "nudge"; entry: InboxEntry; interrupt: boolean }
  /** Focus mode has ended, and these arrived during it. */
  | { type: "digest"; text: string; entries: InboxEntry[] }
  /** The inbox, a switch, the rules or a conversation's state is different. */
  | { type: "changed" }
  /** This conversation may be due something while it is idle. */
  | { type: "agent"; conversation: string }
  | { type: "event"; event: Event }
  | { type: "decision"; decision: Decision; text?: string; outlet?: Outlet };

/** Records the engine's decisions, and tells subscribers what has happened. */
export class Notices {
  readonly #subscribers = new Set<(notice: Notice) => void>();
  readonly #store: Store;
  readonly #log: (message: string) => void;
  #changeIsDue = false;

  constructor(store: Store, log: (message: string) => void) {
    this.#store = store;
    this.#log = log;
  }

  subscribe(subscriber: (notice: Notice) => void): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  send(notice: Notice): void {
    this.#store.db.afterCommit(() => this.#publish(notice));
  }

  /** However often it is called, one commit gives one notice. */
  changed(): void {
    this.#changeIsDue = true;
    this.#store.db.afterCommit(() => {
      if (!this.#changeIsDue) return;
      this.#changeIsDue = false;
      this.#publish({ type: "changed" });
    });
  }

  /** Stores a decision. The text goes to subscribers only. */
  decided(decision: Decision, text?: string, outlet?: Outlet): void {
    this.#store.history.record(decision);
    this.send({ type: "decision", decision, text, outlet });
  }

  /** Stores a decision about a nudge. */
  about(nudge: Candidate, at: number, details: Pick<Decision, "outcome" | "reason" | "gate" | "until">): void {
    const { project, conversation } = nudge.route;
    this.decided({ at, rule: nudge.rule, project, conversation, ...details }, bodyOf(nudge), nudge.outlet);
  }

  /** Deletes a nudge, and stores why. */
  removed(nudge: Nudge, outcome: Outcome, reason: string, at: number, gate?: string): void {
    this.#store.nudges.delete(nudge.id);
    this.about(nudge, at, { outcome, reason, gate });
    this.changed();
  }

  #publish(notice: Notice): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(notice);
      } catch (error) {
        this.#log(`An outlet failed on a ${notice.type} notice: ${messageOf(error)}`);
      }
    }
  }
}
