import type { Presence } from "../../core/channel.ts";
import { SECOND } from "../../core/duration.ts";
import type { JobKind } from "../../core/feature.ts";
import { rank } from "../../core/finding.ts";
import { rungsFor } from "../../core/ladder.ts";
import type { Outcome } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import type { Base } from "../base.ts";
import type { Digest } from "../bulletins.ts";
import { explain } from "../decide/transition.ts";
import type { Actions } from "./actions.ts";
import { amend, CLIMB, climbSoon, type Delivery, deliveries, noticeOf, startDelivery, whyQuiet } from "./deliveries.ts";
import { digestOf, entryOf, findNotice } from "./inbox.ts";
import { type Climbing, Outbox } from "./outbox.ts";

/** A finding younger than this needs no second look. */
const FRESH_FOR = SECOND;

/** Takes entries to the person where they are. Channels are sent what is due; an editor takes it at a pause. */
export class Ladder {
  readonly outbox: Outbox;
  readonly jobs: JobKind[];
  readonly #base: Base;
  readonly #actions: Actions;
  /** The deliveries that an editor or a desk channel is about to show, so that no other does. */
  readonly #taken = new Set<number>();

  constructor(base: Base, actions: Actions) {
    this.#base = base;
    this.#actions = actions;
    this.outbox = new Outbox(base, this);
    this.jobs = [{ name: CLIMB, run: () => this.#climb(), failed: (_, __, { wait }) => wait }, ...this.outbox.jobs];
  }

  /** Starts an entry whose rule is `wordedLater`. */
  start(id: string): void {
    const notice = findNotice(this.#base, id);
    if (notice) this.#base.write(() => startDelivery(this.#base, notice));
  }

  mayInterrupt(id: string): boolean {
    const notice = findNotice(this.#base, id);
    return notice !== undefined && !whyQuiet(this.#base, notice);
  }

  /** The person has moved, or the channels have changed. */
  lookAgain(): void {
    if (deliveries(this.#base).length > 0) this.#base.write(() => climbSoon(this.#base));
  }

  /** Just after a start, an entry lacks its handlers and its project's settings until their files have been read. */
  async ready(): Promise<void> {
    const projects = new Set(deliveries(this.#base).map((each) => noticeOf(this.#base, each)?.route.project));
    await Promise.all([...projects].map((project) => this.#base.machine.prepare(project)));
  }

  /** What may interrupt now and is wanted, the most urgent first. */
  due(isWanted: (delivery: Delivery) => boolean): Climbing[] {
    return deliveries(this.#base)
      .filter(isWanted)
      .flatMap((delivery) => this.#climbing(delivery) ?? [])
      .sort((a, b) => rank(b.entry.priority) - rank(a.entry.priority));
  }

  offers(): Climbing[] {
    return this.due((delivery) => delivery.rungs.includes("editor") && this.awaitsDesk(delivery));
  }

  awaitsDesk({ id, metAt }: Delivery): boolean {
    return metAt === undefined && !this.#taken.has(id);
  }

  /** Keeps a delivery from the rest of the desk until the returned function is called. */
  take({ delivery }: Climbing): () => void {
    this.#taken.add(delivery.id);
    return () => void this.#taken.delete(delivery.id);
  }

  /** As it is after a recheck. One that cannot be confirmed stays in the inbox, and climbs no further. */
  async confirm({ delivery, notice, entry }: Climbing): Promise<Climbing | undefined> {
    const isStale = policyOf(notice).stands && this.#base.clock.now() - delivery.since >= FRESH_FOR;
    // New evidence changes an entry's id. So if `verify` gave nothing and the id remains, the recheck failed.
    if (isStale && !(await this.#actions.verify(entry.id)) && findNotice(this.#base, entry.id))
      this.#base.write(() => amend(this.#base, delivery));
    return this.#climbing(delivery);
  }

  /** Stores a step, and tells `why` of it. The change adds to `tried`, and sets `metAt` only if there is none. */
  record({ delivery, notice }: Climbing, outcome: Outcome, reason: string, change: Partial<Delivery> = {}): void {
    this.#base.write(({ now }) => {
      amend(this.#base, delivery, ({ tried, metAt = change.metAt }) => ({
        ...change,
        metAt: outcome === "interrupted" ? now : metAt,
        tried: [...tried, ...(change.tried ?? [])],
      }));
      explain(this.#base, notice, { outcome, reason });
      climbSoon(this.#base);
    });
  }

  /** One digest takes the place of the interruptions of all that came in since then, or was pushed. */
  digestSince(since: number): Digest {
    return this.#digest(this.due((delivery) => delivery.since >= since || delivery.missedAt !== undefined));
  }

  #digest(missed: Climbing[]): Digest {
    const change = { metAt: this.#base.clock.now(), missedAt: undefined };
    for (const each of missed) this.record(each, "notified", "it was in your digest on coming back", change);
    const entries = missed.map(({ entry }) => entry);
    return digestOf("You were away.", entries);
  }

  #climbing(delivery: Delivery): Climbing | undefined {
    const notice = noticeOf(this.#base, delivery);
    return notice && !whyQuiet(this.#base, notice)
      ? { delivery, notice, entry: entryOf(this.#base, notice) }
      : undefined;
  }

  async #climb(): Promise<void> {
    const { outreach, write, store, bulletins } = this.#base;
    if (!outreach) return;
    await this.ready();
    const open = write(() => deliveries(this.#base).flatMap((each) => this.#climbing(each) ?? this.#callOff(each)));
    const presence = open.length > 0 ? await outreach.presenceFor(open.map(({ entry }) => entry)) : [];
    const canPush = outreach.channels().some(({ rung }) => rung === "afar");
    write(({ now }) => {
      let at = Infinity;
      const missed: Climbing[] = [];
      for (const [index, each] of open.entries()) {
        const where = presence[index] ?? { lastSignAt: 0 };
        if (!where.gone && where.lastSignAt > (each.delivery.missedAt ?? Infinity)) missed.push(each);
        else at = Math.min(at, this.#step(each, where, canPush, now));
      }
      if (missed.length > 0) bulletins.send({ type: "digest", ...this.#digest(missed) });
      if (at !== Infinity) store.jobs.put({ id: `${CLIMB}.later`, kind: CLIMB, lane: CLIMB, at, data: null });
      else store.jobs.delete(`${CLIMB}.later`);
      this.outbox.queue(now);
    });
  }

  #callOff(delivery: Delivery): [] {
    const notice = noticeOf(this.#base, delivery);
    const reason = notice && `it goes no further than the inbox, because ${whyQuiet(this.#base, notice)}`;
    if (notice && reason) explain(this.#base, notice, { outcome: "notified", reason });
    amend(this.#base, delivery);
    return [];
  }

  /** Returns when to look at it again. */
  #step(climbing: Climbing, presence: Presence, canPush: boolean, now: number): number {
    const { settings, registry, bulletins } = this.#base;
    const { delivery, notice } = climbing;
    const { blocks, route } = notice;
    const isPushed = canPush && registry.find(route.project, notice.rule)?.push !== false;
    const awayAfter = isPushed ? settings(route.project).away_after : Infinity;
    if ((presence.lookingUntil ?? 0) > now && !delivery.wasWatched) {
      const change = { wasWatched: true, metAt: blocks ? undefined : delivery.since };
      this.record(climbing, "held", "you are looking at its agent", change);
    }
    const { rungs, next } = rungsFor({ ...delivery, blocks, awayAfter }, presence, now);
    if (rungs.join() !== delivery.rungs.join()) {
      amend(this.#base, delivery, () => ({ rungs }));
      bulletins.changed();
    }
    return next;
  }
}
