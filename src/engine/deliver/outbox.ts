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
const WITHDRAW = "engine.withdraw";
const MOST_ALONE = 3;
const FIRST_GAP = 2 * SECOND;
const LONGEST_GAP = MINUTE;
const LONGEST_RETRY = 5 * MINUTE;

/** By channel. */
const posted = defineTable<Posted>("engine.alerts", { lifetime: 7 * DAY });

/** Brings each channel in line with the deliveries. It reads them afresh at each try, so nothing stale is sent. */
export class Outbox {
  /** The two back off apart, so that a withdrawal which keeps failing delays no alert. */
  readonly jobs: JobKind<string>[] = [
    {
      name: SEND,
      run: (_, name, signal) => this.#run(name, (channel) => this.#sendDue(channel, signal)),
      failed: (_, name, failure) => {
        const pause = pauseAfter(failure);
        const reason = `${name} failed, and is tried again in ${formatSpan(pause)}: ${messageOf(failure.error)}`;
        const channel = this.#channel(name);
        const byRule = new Map((channel ? this.#due(channel) : []).map(({ notice }) => [notice.rule, notice]));
        for (const notice of byRule.values()) explain(this.#base, notice, { outcome: "held", reason });
        return pause;
      },
    },
    {
      name: WITHDRAW,
      run: (_, name, signal) => this.#run(name, (channel) => this.#withdrawSettled(channel, signal)),
      failed: (_, __, failure) => pauseAfter(failure),
    },
  ];
  readonly #base: Base;
  readonly #ladder: Rungs;

  constructor(base: Base, ladder: Rungs) {
    this.#base = base;
    this.#ladder = ladder;
  }

  /** Gives a job to each channel that has work. One that is backing off keeps its time. */
  queue(now: number): void {
    const { jobs, rows } = this.#base.store;
    for (const channel of this.#base.outreach?.channels() ?? []) {
      const { name, rung } = channel;
      const put = (kind: string, at: number): void => {
        jobs.put({ id: `${kind}:${name}`, kind, lane: `${SEND}:${name}`, at, data: name });
        this.#base.bulletins.changed();
      };
      const isStale = this.#settled(channel).length > 0;
      if (isStale && !jobs.has(`${WITHDRAW}:${name}`)) put(WITHDRAW, now);
      if (jobs.has(`${SEND}:${name}`) || this.#due(channel).length === 0) continue;
      // The more unanswered alerts there are, the longer the next one gathers.
      const recent = rows.entries(posted, name).filter(([, { at }]) => isWithin(at, 5 * LONGEST_GAP, now));
      const latest = rung === "afar" && !isStale ? recent.at(-1)?.[1].at : undefined;
      put(SEND, latest === undefined ? now : latest + backoff(recent.length, FIRST_GAP, LONGEST_GAP));
    }
  }

  /** Ends a channel's back-off, as it has just worked or been set up anew. */
  retry(name: string): void {
    this.#base.write(() => {
      for (const kind of [SEND, WITHDRAW]) this.#base.store.jobs.delete(`${kind}:${name}`);
      climbSoon(this.#base);
    });
  }

  #channel(name: string): Channel | undefined {
    return this.#base.outreach?.channels().find((each) => each.name === name);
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

  async #run(name: string, work: (channel: Channel) => Promise<void>): Promise<void> {
    const { write, writeDurably } = this.#base;
    const channel = this.#channel(name);
    if (!channel) return;
    await this.#ladder.ready();
    // On a full disk this throws before anything is sent. An alert that could not be recorded would be repeated.
    await writeDurably(() => climbSoon(this.#base));
    await work(channel);
    write(() => climbSoon(this.#base));
  }

  async #sendDue(channel: Channel, signal: AbortSignal): Promise<void> {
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
  }

  async #withdrawSettled(channel: Channel, signal: AbortSignal): Promise<void> {
    const { write, store, bulletins } = this.#base;
    const { name } = channel;
    for (const { head } of this.#settled(channel)) {
      await channel.withdraw?.(head, signal);
      write(({ now }) => {
        store.rows.put(posted, name, head.id, undefined, now);
        const decision = { at: now, rule: head.rule, project: head.project ?? undefined };
        if (channel.rung === "afar")
          bulletins.decided({ ...decision, outcome: "withdrawn", reason: `its notice was taken off ${name}` });
      });
    }
  }

  async #send(channel: Channel, group: Climbing[], signal: AbortSignal): Promise<void> {
    const { name, rung } = channel;
    const confirmed: Climbing[] = [];
    for (const each of group) {
      const current = await this.#ladder.confirm(each);
      if (current) confirmed.push(current);
    }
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

function pauseAfter({ error, wait }: { error: unknown; wait: number }): number {
  return Math.max(Math.min(wait, LONGEST_RETRY), (error as { retryAfter?: number }).retryAfter ?? 0);
}
