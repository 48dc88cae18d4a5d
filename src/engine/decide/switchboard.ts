import type { Rule } from "../../compile/rule.ts";
import { policyOf } from "../../core/policy.ts";
import type { Base } from "../base.ts";
import type { Digest } from "../bulletins.ts";
import type { Checks } from "../checks/checks.ts";
import { SCHEDULED_EVENT } from "../checks/context.ts";
import { brokenRuleKey } from "../checks/health.ts";
import { deliveryIn, startDelivery } from "../deliver/deliveries.ts";
import { digestOf, inboxEntries, releaseHeld, requireNotice } from "../deliver/inbox.ts";
import { SNOOZE_END } from "../jobs/upkeep.ts";
import { FOCUS_EXPIRED, HEALTH } from "../own-rules.ts";
import { clear, transition } from "./transition.ts";

/** Throws the person's switches, and does what follows from each. Every call resolves once it is on disk. */
export class Switchboard {
  readonly #base: Base;
  readonly #checks: Checks;

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
    base.bulletins.subscribe((news) => {
      if (news.type !== "event" || news.event.kind !== FOCUS_EXPIRED || base.controls.isFocused(base.clock.now()))
        return;
      const digest = base.write(() => this.#endFocus());
      if (digest?.entries.length) base.bulletins.send({ type: "digest", ...digest });
    });
  }

  /** Without a rule, the main switch. */
  isOn(rule: Rule | undefined): boolean {
    const { controls } = this.#base;
    return rule ? controls.isSwitchedOn(rule) : !controls.switches.disabled;
  }

  setEnabled(rule: Rule | undefined, enabled: boolean): Promise<void> {
    const { controls, store } = this.#base;
    return this.#change(() => {
      if (rule) controls.setRule(rule.name, { enabled });
      else controls.set({ disabled: !enabled });
      if (enabled) return;
      this.#stopChecks(rule?.name);
      // Nothing would keep these true. They return with the rule if they still hold.
      for (const nudge of [...store.nudges.withStatus("open"), ...store.nudges.withStatus("queued")]) {
        if (policyOf(nudge).stands && (!rule || nudge.rule === rule.name))
          clear(this.#base, nudge, "the rule was disabled");
      }
    });
  }

  /** Resolves with the time at which it ends. */
  snooze(rule: string, milliseconds: number): Promise<number> {
    return this.#change((now) => {
      this.#base.controls.setRule(rule, { snoozedUntil: now + milliseconds });
      this.#stopChecks(rule);
      return this.#endSnoozeAt(now + milliseconds);
    });
  }

  /** Puts off one entry, such as a reminder or a question, or else its rule, which is then named in the result. */
  async snoozeEntry(id: string, milliseconds: number): Promise<{ until: number; rule?: string }> {
    const notice = requireNotice(this.#base, id);
    if (policyOf(notice).snoozes === "rule")
      return { until: await this.snooze(notice.rule, milliseconds), rule: notice.rule };
    return this.#change((now) => {
      transition(this.#base, { ...notice, snoozedUntil: now + milliseconds }, "open");
      return { until: this.#endSnoozeAt(now + milliseconds) };
    });
  }

  /** Clears the snoozes, cooldowns, dismissals and back-offs of one rule, or of all. */
  reset(rule: string | undefined): Promise<void> {
    const { controls, store } = this.#base;
    return this.#change(() => {
      for (const [name] of controls.switches.rules) {
        if (rule === undefined || name === rule) controls.setRule(name, { snoozedUntil: undefined });
      }
      store.ruleStates.resetTimes(rule);
      store.nudges.deleteDismissed(rule);
      this.#checks.health.forget(rule);
      for (const nudge of store.nudges.unsent(HEALTH, { key: rule && brokenRuleKey(rule) })) {
        if (nudge.key.startsWith(brokenRuleKey(""))) clear(this.#base, nudge, "the rule was reset");
      }
    });
  }

  /** Without a length, until `unfocus`. Resolves with the time at which it ends. */
  focus(milliseconds?: number): Promise<number | undefined> {
    const { controls, store } = this.#base;
    return this.#change((now) => {
      const [id, until] = [FOCUS_EXPIRED, milliseconds === undefined ? undefined : now + milliseconds];
      controls.set({ focus: { since: controls.switches.focus?.since ?? now, until } });
      if (until === undefined) store.jobs.delete(id);
      else store.jobs.put({ id, kind: SCHEDULED_EVENT, lane: id, at: until, data: { kind: FOCUS_EXPIRED } });
      return until;
    });
  }

  /** The caller shows the digest. Undefined if focus mode was off. */
  unfocus(): Promise<Digest | undefined> {
    return this.#change(() => this.#endFocus());
  }

  watch(project: string, watched: boolean): Promise<void> {
    const { controls } = this.#base;
    return this.#change(() => {
      const others = controls.switches.watched.filter((other) => other !== project);
      controls.set({ watched: watched ? [...others, project] : others });
    });
  }

  /** What was put off returns on time, and not with some later tick. */
  #endSnoozeAt(at: number): number {
    this.#base.store.jobs.put({ id: `${SNOOZE_END}:${at}`, kind: SNOOZE_END, lane: SNOOZE_END, at, data: null });
    return at;
  }

  #endFocus(): Digest | undefined {
    const { controls, store, bulletins } = this.#base;
    const { focus } = controls.switches;
    if (!focus) return undefined;
    controls.set({ focus: undefined });
    store.jobs.delete(FOCUS_EXPIRED);
    bulletins.changed();
    // The digest announces these at the desk. They still need a delivery, to be pushed if the person has left.
    for (const notice of store.nudges.withStatus("open")) {
      const isOwed = notice.blocks || (notice.promised && notice.createdAt >= focus.since);
      if (isOwed && !deliveryIn(this.#base, notice)) startDelivery(this.#base, { ...notice, seen: true });
    }
    const entries = inboxEntries(this.#base).filter(({ createdAt }) => createdAt >= focus.since);
    return digestOf("Focus mode is off.", entries);
  }

  #stopChecks(name: string | undefined): void {
    this.#checks.stop((rule) => policyOf(rule).disabled === "drop" && (name ?? rule.name) === rule.name);
  }

  #change<Result>(work: (now: number) => Result): Promise<Result> {
    return this.#base.writeDurably(({ now }) => {
      const result = work(now);
      releaseHeld(this.#base, now);
      this.#base.bulletins.changed();
      return result;
    });
  }
}
