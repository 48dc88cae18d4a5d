import type { Rule } from "../../core/compile.ts";
import { plural } from "../../core/text.ts";
import type { Base } from "../base.ts";
import { brokenRuleKey } from "../checks/health.ts";
import type { Notice } from "../deliver/notices.ts";
import type { SchedulerParts } from "../jobs/scheduler.ts";
import { HEALTH } from "../own-rules.ts";

export type Digest = Omit<Extract<Notice, { type: "digest" }>, "type">;

const FOCUS_ALARM = "focus.expired";

/** Throws the person's switches, and does what follows from each. Every call resolves once it is on disk. */
export class Switchboard {
  readonly #base: Base;
  readonly #parts: SchedulerParts;

  constructor(base: Base, parts: SchedulerParts) {
    this.#base = base;
    this.#parts = parts;
    base.notices.subscribe((notice) => {
      if (notice.type !== "event" || notice.event.kind !== FOCUS_ALARM) return;
      if (!base.controls.isFocused(base.clock.now())) this.#endFocus({ announce: true });
    });
  }

  /** Without a rule, the main switch. */
  isOn(rule: Rule | undefined): boolean {
    const { controls } = this.#base;
    return rule ? controls.isSwitchedOn(rule) : !controls.switches.disabled;
  }

  setEnabled(rule: Rule | undefined, enabled: boolean): Promise<void> {
    const { controls, store, notices } = this.#base;
    return this.#change((now) => {
      if (rule) controls.setRule(rule.name, { enabled });
      else controls.set({ disabled: !enabled });
      if (enabled) return;
      this.#stopChecks(rule);
      // Nothing would keep these true. They return with the rule if they still hold.
      for (const nudge of [...store.nudges.withStatus("open"), ...store.nudges.withStatus("queued")]) {
        if (nudge.standing && (!rule || nudge.rule === rule.name))
          notices.removed(nudge, "cleared", "the rule was disabled", now);
      }
    });
  }

  /** Resolves with the time at which it ends. */
  snooze(rule: string, milliseconds: number): Promise<number> {
    return this.#change((now) => {
      this.#base.controls.setRule(rule, { snoozedUntil: now + milliseconds });
      this.#stopChecks({ name: rule });
      return now + milliseconds;
    });
  }

  /**
   * A kept entry, such as a reminder or a question, is put off alone, since its rule has other things to say. Any other
   * entry's rule is snoozed, and is then named in the result.
   */
  async snoozeEntry(id: string, milliseconds: number): Promise<{ until: number; rule?: string }> {
    const nudge = this.#parts.inbox.require(id);
    if (!nudge.keep) return { until: await this.snooze(nudge.rule, milliseconds), rule: nudge.rule };
    return this.#change((now) => {
      this.#base.store.nudges.put({ ...nudge, snoozedUntil: now + milliseconds });
      return { until: now + milliseconds };
    });
  }

  /** Clears the snoozes, cooldowns, dismissals and back-offs of one rule, or of all. */
  reset(rule: string | undefined): Promise<void> {
    const { controls, store, notices } = this.#base;
    return this.#change((now) => {
      for (const [name] of controls.switches.rules) {
        if (rule === undefined || name === rule) controls.setRule(name, { snoozedUntil: undefined });
      }
      store.ruleStates.resetTimes(rule);
      store.nudges.deleteDismissed(rule);
      this.#parts.checks.health.forget(rule);
      for (const nudge of store.nudges.unsent(HEALTH)) {
        if (nudge.key.startsWith(brokenRuleKey("")) && (rule === undefined || nudge.key === brokenRuleKey(rule))) {
          notices.removed(nudge, "cleared", "the rule was reset", now);
        }
      }
    });
  }

  /** Without a length, until `unfocus`. Resolves with the time at which it ends. */
  focus(milliseconds?: number): Promise<number | undefined> {
    const { controls, store } = this.#base;
    return this.#change((now) => {
      const until = milliseconds === undefined ? undefined : now + milliseconds;
      controls.set({ focus: { since: controls.switches.focus?.since ?? now, until } });
      if (until === undefined) store.alarms.delete(FOCUS_ALARM);
      else store.alarms.put({ id: FOCUS_ALARM, at: until, event: { kind: FOCUS_ALARM } });
      return until;
    });
  }

  /** The caller shows the digest. Undefined if focus mode was off. */
  unfocus(): Promise<Digest | undefined> {
    return this.#change(() => this.#endFocus({ announce: false }));
  }

  watch(project: string, watched: boolean): Promise<void> {
    const { controls } = this.#base;
    return this.#change(() => {
      const others = controls.switches.watched.filter((other) => other !== project);
      controls.set({ watched: watched ? [...others, project] : others });
    });
  }

  #endFocus({ announce }: { announce: boolean }): Digest | undefined {
    const { controls, store, notices } = this.#base;
    const { focus } = controls.switches;
    if (!focus) return undefined;
    controls.set({ focus: undefined });
    store.alarms.delete(FOCUS_ALARM);
    notices.changed();
    const entries = this.#parts.inbox.entries().filter(({ createdAt }) => createdAt >= focus.since);
    const labels = [...new Set(entries.map(({ label }) => label))];
    const news =
      entries.length === 0 ? "Nothing came in." : `${plural(entries.length, "nudge")} came in: ${labels.join(", ")}.`;
    const digest = { text: `Focus mode is off. ${news}`, entries };
    if (announce && entries.length > 0) notices.send({ type: "digest", ...digest });
    return digest;
  }

  #stopChecks(rule: Pick<Rule, "name"> | undefined): void {
    this.#parts.checks.stop(({ name, keep }) => !keep && (!rule || name === rule.name));
  }

  #change<Result>(work: (now: number) => Result): Promise<Result> {
    const { store, notices } = this.#base;
    return store.db.durably(() =>
      this.#parts.intake.transact((_, now) => {
        const result = work(now);
        this.#parts.inbox.releaseHeld(now);
        notices.changed();
        return result;
      }),
    );
  }
}
