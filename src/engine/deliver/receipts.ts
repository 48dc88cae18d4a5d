import type { Conversation } from "../../core/conversation.ts";
import type { EventDraft } from "../../core/event.ts";
import type { Nudge } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import type { Parent } from "../intake/journal.ts";
import { withoutText } from "./inbox.ts";

/** What becomes of a conversation's nudges other than being handed over. Use it within a transaction. */
export class Receipts {
  readonly #base: Base;

  constructor(base: Base) {
    this.#base = base;
  }

  confirm(handed: readonly Nudge[], now: number, emit: (event: EventDraft, parent: Parent) => void): void {
    for (const nudge of handed) {
      this.#base.store.nudges.put(withoutText(nudge, "delivered", now));
      this.#base.notices.about(nudge, now, { outcome: "delivered", reason: "the agent received it" });
      emit(
        { kind: "nudge.delivered", data: { rule: nudge.rule, key: nudge.key } },
        { ...nudge.route, origin: "nudge" },
      );
    }
  }

  /** Nobody knows whether these arrived. A kept nudge is sent again; any other is delivered at most once. */
  release(handed: readonly Nudge[], now: number): void {
    const { store, notices } = this.#base;
    for (const nudge of handed) {
      if (nudge.keep) {
        store.nudges.put({ ...nudge, status: "queued", handover: undefined });
        notices.about(nudge, now, { outcome: "queued", reason: "it was never confirmed, so it will be sent again" });
      } else {
        store.nudges.put(withoutText(nudge, "delivered", now));
        notices.about(nudge, now, { outcome: "dropped", reason: "it was never confirmed, and is sent at most once" });
      }
    }
  }

  cancelForInterrupt({ id }: Conversation, now: number): void {
    const { store, notices } = this.#base;
    this.release(store.nudges.withStatus("handed", id), now);
    for (const nudge of store.nudges.withStatus("queued", id)) {
      if (!nudge.survivesInterrupt) notices.removed(nudge, "dropped", "the turn was interrupted", now, "interrupted");
    }
  }

  cancelCompactions({ id }: Conversation, now: number): void {
    const { store, notices } = this.#base;
    for (const nudge of store.nudges.withStatus("queued", id)) {
      if (nudge.outlet === "compact") notices.removed(nudge, "dropped", "the host has compacted already", now);
    }
  }

  /** Messages wait for a resume, except those that have a text for the person, which go to the inbox. */
  conversationEnded({ id }: Conversation, now: number): void {
    const { store, notices } = this.#base;
    this.release(store.nudges.withStatus("handed", id), now);
    for (const nudge of store.nudges.withStatus("queued", id)) {
      if (nudge.outlet === "message" && nudge.inboxText === undefined) continue;
      notices.removed(nudge, "dropped", "its conversation has ended", now);
      if (nudge.inboxText !== undefined)
        store.nudges.put({ ...nudge, outlet: "inbox", status: "held", text: nudge.inboxText });
    }
  }
}
