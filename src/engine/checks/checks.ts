import { type CheckedFinding, findingsIn } from "../../compile/findings.ts";
import type { Rule } from "../../compile/rule.ts";
import { ALWAYS } from "../../conditions/index.ts";
import { isWithin } from "../../core/duration.ts";
import { messageOf, Refusal, Stopped } from "../../core/errors.ts";
import type { Nudge } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import type { Awaitable, RuleContext } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { systemClock } from "../../system/clock.ts";
import type { Base } from "../base.ts";
import { decide } from "../decide/decider.ts";
import { withdraw } from "../decide/transition.ts";
import { Changes } from "../intake/changes.ts";
import { HEALTH, problemFound } from "../own-rules.ts";
import { atMost, LONGEST_WAIT_FOR_RULES, type Pending } from "../waiting.ts";
import { CheckContext, type CheckRequest } from "./check-context.ts";
import type { Round } from "./context.ts";
import { brokenRuleKey, Health } from "./health.ts";
import { keyOf, Lanes } from "./lanes.ts";
import { Matching } from "./matching.ts";
import { perform } from "./perform.ts";
import { stateKey } from "./places.ts";

export interface Check extends CheckRequest {
  /** Collects the checks that its own events lead to, for a hook that waits. */
  awaited?: Pending;
}

export interface CheckOutcome {
  findings: CheckedFinding[];
  error?: string;
  /** A standing finding of it waits for an agent's turn to end. */
  awaitsTurnEnd?: boolean;
}

const NOTHING: CheckOutcome = { findings: [] };
const LARGEST_STATE = 256 * 1024;
/** How long a forced check or a recheck waits for a running one. In real time, since a person or a hook waits. */
const LONGEST_WAIT_FOR_LANE = 500;

/** Runs checks, one at a time for each rule and scope, and saves what they find. A rule's fault never escapes it. */
export class Checks {
  readonly health = new Health();
  readonly lanes = new Lanes();
  readonly matching: Matching;
  /** By rule and scope: the check, with its event's content, behind a message that may need checking again. */
  readonly sources = new Map<string, Check>();
  readonly #base: Base;
  #closed = false;

  constructor(base: Base) {
    this.#base = base;
    this.matching = new Matching(base);
  }

  run(check: Check): Awaitable<CheckOutcome> {
    const { rule, place } = check;
    if (this.lanes.isFull(rule.name, place.scope)) {
      return this.#fail(check, new Error("it is too slow for its events, and too many are waiting"));
    }
    const start = (): Awaitable<CheckOutcome> => this.#start(check);
    const ahead = isTrial(check) ? this.lanes.last(rule.name, place.scope) : undefined;
    // A trial keeps no state, so it can run beside a check that is taking long, such as a fetch.
    const outcome = ahead
      ? atMost(LONGEST_WAIT_FOR_LANE, ahead, systemClock).then(() =>
          this.lanes.run(rule.name, `${place.scope} beside`, start),
        )
      : this.lanes.run(rule.name, place.scope, start);
    if (outcome instanceof Promise) this.#base.work.add(outcome);
    return outcome;
  }

  /** Runs a standing nudge's check again, which refreshes, replaces or clears it. */
  async recheck({ rule: name, scope, route }: Nudge, round: Round = new Map()): Promise<CheckOutcome | undefined> {
    await this.#base.machine.prepare(route.project);
    const rule = this.#base.registry.find(route.project, name);
    if (!rule || rule.trigger === "event") return undefined;
    return this.run({ rule, place: { scope, route }, cause: "recheck", round });
  }

  /** Stops the checks in flight of the rules that match, and discards what they find. */
  stop(matches: (rule: Rule) => boolean): void {
    for (const context of this.#base.unsaved) {
      if (context instanceof CheckContext && matches(context.rule))
        context.controller.abort(new Stopped("the check was stopped"));
    }
  }

  close(): void {
    this.#closed = true;
    this.stop(() => true);
  }

  #start(check: Check): Awaitable<CheckOutcome> {
    if (this.#closed || this.#isSkipped(check)) return NOTHING;
    try {
      const { rule, place, event } = check;
      // An event rule's conditions were judged by `Matching`, and a forced check of one skips them.
      const condition = rule.trigger === "event" ? ALWAYS : (rule.condition ?? ALWAYS);
      const judgement = check.matched ? undefined : condition.judge(this.matching.factsAt(place.route, event));
      const request = judgement && judgement.failed === undefined ? { ...check, matched: judgement.matched } : check;
      let hasWaited = false;
      const outcome = perform(this.#base, {
        open: () => new CheckContext(this.#base, request),
        run: (context) =>
          judgement?.failed ? context.explain(judgement.failed) : rule.check(context as RuleContext<string>),
        save: (context, result) => this.#save(check, context, findingsIn(result, check.rule), hasWaited),
        timeout: check.rule.timeout,
      });
      // A check that did not wait has been saved by now, so only one that did sees this.
      hasWaited = true;
      return outcome instanceof Promise ? outcome.catch((error) => this.#fail(check, error)) : outcome;
    } catch (error) {
      return this.#fail(check, error);
    }
  }

  #isSkipped(check: Check): boolean {
    const { rule, place, cause } = check;
    if (isTrial(check) || (cause === "event" && policyOf(rule).disabled === "hold")) return false;
    const { controls, store, clock } = this.#base;
    const now = clock.now();
    if (!controls.isEnabled(rule) || controls.snoozedUntil(rule.name, now) !== undefined) return true;
    // The check ahead of it in its lane may have spoken since it matched.
    if (rule.once && store.ruleStates.get(rule.name, place.scope)?.hasSpoken) return true;
    if (rule.guard) return false;
    if (this.health.isBackingOff(rule.name, place.route.project, now)) return true;
    if (cause === "timer" || rule.checkInterval === 0) return false;
    return isWithin(store.ruleStates.get(rule.name, place.scope)?.checkedAt, rule.checkInterval, now);
  }

  #save(check: Check, context: CheckContext, findings: CheckedFinding[], hasWaited: boolean): CheckOutcome {
    const { rule, place, trigger } = check;
    if (isTrial(check) && rule.trigger === "event") return { findings };
    const { ruleStates } = this.#base.store;
    const { now, note } = context;
    const memory = isTrial(check) ? undefined : context.changedState();
    if (memory && memory.length > LARGEST_STATE) throw new Refusal("its state is over the limit of 256 KB");
    // A trial saves its table rows alone: they hold facts, such as a remote that refused us, that are true either way.
    const changes = isTrial(check)
      ? Object.assign(new Changes(), { tables: context.changes?.tables ?? new Map() })
      : context.changes;
    const key = stateKey(rule, place);
    const quiet = findings.length === 0 ? { at: now, note } : undefined;
    const wroteNothing = !memory && (changes?.isEmpty ?? true);

    // Most checks of an event end here, without touching the disk.
    if ((trigger || rule.guard) && quiet && wroteNothing && !this.health.failure(rule.name, place.route.project)) {
      ruleStates.noteCheck(key.rule, key.scope, key.project, now, quiet);
      return NOTHING;
    }
    return this.#base.write((unit) => {
      unit.save(changes, { origin: "outside", ...trigger?.event, ...place.route, depth: trigger?.depth });
      // A quick check that writes, such as a counter, is never rechecked: a second run would find something else.
      const isRepeatable = hasWaited && (wroteNothing || unit.now - now > LONGEST_WAIT_FOR_RULES);
      const checkedAt = isRepeatable && !rule.feature && rule.policy === "passing" ? now : undefined;
      const { stored, notified, awaitsTurnEnd } = rule.guard
        ? { stored: !quiet, notified: !quiet, awaitsTurnEnd: false }
        : decide(this.#base, unit, { note, checkedAt, ...check }, findings);
      if (stored && checkedAt !== undefined && rule.to === "agent" && !rule.guard) this.#keepSource(check);
      if (trigger && wroteNothing && !stored) ruleStates.noteCheck(key.rule, key.scope, key.project, now, quiet);
      else {
        ruleStates.update({
          ...key,
          ...(!isTrial(check) && { checkedAt: now }),
          ...(quiet && { quiet }),
          ...(notified && { notifiedAt: now }),
          ...(rule.once && stored && { hasSpoken: true }),
          ...(memory && { memory }),
          ...(trigger && { lastEvent: trigger.seq }),
        });
      }
      if (this.health.recovered(rule.name, place.route.project) && !this.health.isFailingAnywhere(rule.name)) {
        withdraw(this.#base, { rule: HEALTH, key: brokenRuleKey(rule.name) }, "the rule works again");
      }
      return { findings, awaitsTurnEnd };
    }, check.awaited);
  }

  #keepSource(check: Check): void {
    const waiting = this.#base.store.nudges.withStatus("queued").map(({ rule, scope }) => keyOf(rule, scope));
    for (const key of this.sources.keys()) if (!waiting.includes(key)) this.sources.delete(key);
    this.sources.set(keyOf(check.rule.name, check.place.scope), check);
  }

  #fail({ rule, place, cause }: Check, thrown: unknown): CheckOutcome {
    const { bulletins, clock, log, write } = this.#base;
    const error = clip(maskSecrets(messageOf(thrown)), 500);
    // Forced, an event rule has only a stand-in for its event, so failing says little about it.
    const isExcused = thrown instanceof Stopped || this.#closed || (cause === "forced" && rule.trigger === "event");
    if (isExcused || rule.fault) return { ...NOTHING, error };
    const { project, conversation } = place.route;
    const isNews = !this.health.isFailingAnywhere(rule.name) && rule.name !== HEALTH;
    const { at, retryAt: until } = this.health.failed(rule, project, error, clock.now());
    try {
      write((unit) => {
        bulletins.decided({
          at,
          rule: rule.name,
          outcome: "broken",
          reason: error,
          until: rule.guard ? undefined : until,
          project,
          conversation,
        });
        const letGo = rule.guard?.onError === "allow";
        const text = `The rule ${rule.name} is broken${letGo ? ", so a call ran unchecked" : ""}: ${error}`;
        if (isNews) unit.emit({ ...problemFound(brokenRuleKey(rule.name), text, letGo ? "normal" : "low"), project });
      });
    } catch (unsaved) {
      log(`The rule ${rule.name} failed (${error}), and that could not be recorded: ${messageOf(unsaved)}`);
    }
    return { ...NOTHING, error };
  }
}

/** A forced check or a recheck. Of what it writes, only table rows are saved. */
function isTrial({ cause }: Check): boolean {
  return cause === "forced" || cause === "recheck";
}
