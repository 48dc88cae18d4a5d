import { backoff } from "../../core/backoff.ts";
import type { AlertHead, Channel } from "../../core/channel.ts";
import { DAY, formatSpan, isWithin, MINUTE, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { JobKind } from "../../core/feature.ts";
import type { InboxEntry, Notice, Nudge, Outcome } from "../../core/nudge.ts";
import { defineTable } from "../../core/table.ts";
import type { Base } from "../base.ts";
import { explain } from "../decide/transition.ts";
import { climbSoon, type Delivery, deliveries } from "./deliveries.ts";

/** A delivery with its entry as it is now. */
export interface Climbing {
  delivery: Delivery;
  notice: Nudge<Notice>;
  entry: InboxEntry;
}

/** What the outbox needs of the ladder that owns it. */
interface Rungs {
  ready(): Promise<void>;
  awaitsDesk(delivery: Delivery): boolean;
  due(isWanted: (delivery: Delivery) => boolean): Climbing[];
  take(climbing: Climbing): () => void;
  confirm(climbing: Climbing): Promise<Climbing | undefined>;
  record(climbing: Climbing, outcome: Outcome, reason: string, change?: Partial<Delivery>): void;
}

/** An alert that is on a channel, until all of its deliveries are over. */
interface Posted {
  head: AlertHead;
  deliveries: number[];
  at: number;
}

const SEND = "engine.send";
const MOST_ALONE = 3;
const FIRST_GAP = 2 * SECOND;
const LONGEST_GAP = MINUTE;
const LONGEST_RETRY = 5 * MINUTE;

/** By channel. */
const posted = defineTable<Posted>("engine.alerts", { lifetime: 7 * DAY });

/** Brings each channel in line with the deliveries. It reads them afresh at each try, so nothing stale is sent. */
export class Outbox {
  readonly job: JobKind<string> = {
    name: SEND,
    run: (_, name, signal) => this.#run(name, signal),
    failed: (_, name, { error, wait }) => {
      const pause = Math.max(Math.min(wait, LONGEST_RETRY), (error as { retryAfter?: number }).retryAfter ?? 0);
      const reason = `${name} failed, and is tried again in ${formatSpan(pause)}: ${messageOf(error)}`;
      const channel = this.#channels().find((each) => each.name === name);
      const byRule = new Map((channel ? this.#due(channel) : []).map(({ notice }) => [notice.rule, notice]));
      for (const notice of byRule.values()) explain(this.#base, notice, { outcome: "held", reason });
      return pause;
    },
  };
  readonly #base: Base;
  readonly #ladder: Rungs;

  constructor(base: Base, ladder: Rungs) {
    this.#base = base;
    this.#ladder = ladder;
  }

  /** Gives a job to each channel that has work. One that is backing off keeps its time. */
  queue(now: number): void {
    const { jobs, rows } = this.#base.store;
    for (const channel of this.#channels()) {
      const id = `${SEND}:${channel.name}`;
      if (jobs.has(id)) continue;
      const isStale = this.#settled(channel).length > 0;
      if (!isStale && this.#due(channel).length === 0) continue;
      // The more unanswered alerts there are, the longer the next one gathers.
      const recent = rows.entries(posted, channel.name).filter(([, { at }]) => isWithin(at, 5 * LONGEST_GAP, now));
      const latest = channel.rung === "afar" && !isStale ? recent.at(-1)?.[1].at : undefined;
      const at = latest === undefined ? now : latest + backoff(recent.length, FIRST_GAP, LONGEST_GAP);
      jobs.put({ id, kind: SEND, lane: id, at, data: channel.name });
      this.#base.bulletins.changed();
    }
  }

  /** Ends a channel's back-off, as it has just worked or been set up anew. */
  retry(name: string): void {
    this.#base.write(() => {
      this.#base.store.jobs.delete(`${SEND}:${name}`);
      climbSoon(this.#base);
    });
  }

  #channels(): Channel[] {
    return this.#base.outreach?.channels() ?? [];
  }

  #due({ name, rung, takes }: Channel): Climbing[] {
    return this.#ladder
      .due(({ rungs, tried }) => rungs.includes(rung) && !tried.includes(name))
      .filter(
        ({ delivery, entry }) => (rung === "afar" || this.#ladder.awaitsDesk(delivery)) && (takes?.(entry) ?? true),
      );
  }

  #settled({ name }: Channel): Posted[] {
    const open = new Set(deliveries(this.#base).map(({ id }) => id));
    const alerts = this.#base.store.rows.entries(posted, name).map(([, alert]) => alert);
    return alerts.filter((alert) => !alert.deliveries.some((id) => open.has(id)));
  }

  async #run(name: string, signal: AbortSignal): Promise<void> {
    const { write, store, bulletins } = this.#base;
    const channel = this.#channels().find((each) => each.name === name);
    if (!channel) return;
    await this.#ladder.ready();
    // What could not be recorded would be sent again and again.
    await store.db.durably(() => write(() => climbSoon(this.#base)));
    const due = this.#due(channel);
    const alone = due
      .filter(({ notice, entry }) => channel.answers && notice.blocks && entry.actions.some(({ afar }) => afar))
      .slice(0, MOST_ALONE);
    const groups = [...alone.map((each) => [each]), due.filter((each) => !alone.includes(each))];
    const releases = channel.rung === "desk" ? due.map((each) => this.#ladder.take(each)) : [];
    try {
      for (const group of groups) await this.#send(channel, group, signal);
    } finally {
      for (const release of releases) release();
    }
    for (const { head } of this.#settled(channel)) {
      await channel.withdraw?.(head, signal);
      write(({ now }) => {
        store.rows.put(posted, name, head.id, undefined, now);
        const decision = {
          at: now,
          rule: head.rule,
          project: head.project ?? undefined,
          outcome: "withdrawn",
        } as const;
        if (channel.rung === "afar") bulletins.decided({ ...decision, reason: `its notice was taken off ${name}` });
      });
    }
    write(() => climbSoon(this.#base));
  }

  async #send(channel: Channel, group: Climbing[], signal: AbortSignal): Promise<void> {
    const { name, rung } = channel;
    const confirmed: Climbing[] = [];
    for (const each of group) confirmed.push(...[(await this.#ladder.confirm(each)) ?? []].flat());
    if (!confirmed[0]) return;
    const { id, rule, label, priority, project } = confirmed[0].entry;
    const head = { id, rule, label, priority, project, count: confirmed.length };
    const entries = confirmed.map(({ entry }) => entry);
    const result = await channel.send({ ...head, entries }, signal).catch((error) => {
      if (rung === "afar" || signal.aborted) throw error;
      return { fault: messageOf(error) };
    });
    this.#base.write(({ now }) => {
      const change = { tried: [name], ...(rung === "afar" && { missedAt: now }) };
      const unknown = rung === "afar" ? "as you were away" : "which does not say whether it was shown";
      for (const each of confirmed) {
        if (result === "shown") this.#ladder.record(each, "interrupted", `${name} showed it`, change);
        else if (result === "sent") this.#ladder.record(each, "sent", `it went to ${name}, ${unknown}`, change);
        else this.#ladder.record(each, "held", `${name} could not show it: ${result.fault}`, change);
      }
      const alert = { head, deliveries: confirmed.map(({ delivery }) => delivery.id), at: now };
      if (typeof result === "string") this.#base.store.rows.put(posted, name, id, alert, now);
    });
  }
}
