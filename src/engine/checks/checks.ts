import type { Rule } from "../../core/compile.ts";
import { isWithin } from "../../core/duration.ts";
import { messageOf, Refusal, Stopped } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import type { Awaitable, RuleContext } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Base } from "../base.ts";
import type { Decider } from "../decide/decider.ts";
import { Changes } from "../intake/changes.ts";
import type { Journal, Parent, Recorded } from "../intake/journal.ts";
import { HEALTH, problemFound } from "../own-rules.ts";
import { CheckContext, type CheckRequest } from "./context.ts";
import { isPromiseLike, withinDeadline } from "./deadline.ts";
import { findingsIn } from "./findings.ts";
import { brokenRuleKey, Health } from "./health.ts";
import { Lanes } from "./lanes.ts";

export interface Check extends CheckRequest {
  rule: Rule;
  /** The stored event that it answers. */
  trigger?: Recorded;
}

export interface CheckOutcome {
  findings: Finding[];
  /** The events that it caused, for the dispatcher. */
  recorded: Recorded[];
  error?: string;
  /** A standing finding of it waits for an agent's turn to end. */
  awaitsTurnEnd?: boolean;
}

const NOTHING: CheckOutcome = { findings: [], recorded: [] };
const LARGEST_STATE = 256 * 1024;

/** Runs checks, one at a time for each rule and scope, and commits what they find. A rule's fault never escapes it. */
export class Checks {
  readonly health = new Health();
  readonly #base: Base;
  readonly #journal: Journal;
  readonly #decider: Decider;
  readonly #lanes = new Lanes();
  readonly #inFlight = new Map<CheckContext, Rule>();
  #closed = false;

  constructor(base: Base, journal: Journal, decider: Decider) {
    this.#base = base;
    this.#journal = journal;
    this.#decider = decider;
  }

  /** A check that does not wait is finished when this returns, so it costs no promise and no timer. */
  run(check: Check): Awaitable<CheckOutcome> {
    const { rule, place } = check;
    if (this.#lanes.isFull(rule.name, place.scope)) {
      return this.#fail(check, new Error("it is too slow for its events, and too many are waiting"));
    }
    const lane = rule.slow && check.cause !== "timer" ? `${place.scope} (beside)` : place.scope;
    return this.#lanes.run(rule.name, lane, () => this.#start(check));
  }

  isRunning(rule: string, scope: string): boolean {
    return this.#lanes.isBusy(rule, scope);
  }

  /** Stops the checks in flight of the rules that match, and discards what they find. */
  stop(matches: (rule: Rule) => boolean): void {
    for (const [context, rule] of this.#inFlight) {
      if (matches(rule)) context.abort(new Stopped("the check was stopped"));
    }
  }

  close(): void {
    this.#closed = true;
    this.stop(() => true);
  }

  #start(check: Check): Awaitable<CheckOutcome> {
    const { rule } = check;
    const { clock } = this.#base;
    const now = clock.now();
    if (this.#closed || this.#isSkipped(check, now)) return NOTHING;
    const context = new CheckContext(this.#base, rule.name, check, now);
    let result: unknown;
    try {
      result = rule.check(context as RuleContext<string>);
    } catch (error) {
      return this.#fail(check, error);
    }
    if (!isPromiseLike(result)) return this.#finish(check, context, result);

    this.#inFlight.set(context, rule);
    return withinDeadline(result, context, clock, rule.timeout)
      .then(
        (value) => (context.signal.aborted ? NOTHING : this.#finish(check, context, value)),
        (error) => (error instanceof Stopped ? { ...NOTHING, error: error.message } : this.#fail(check, error)),
      )
      .finally(() => this.#inFlight.delete(context));
  }

  #isSkipped({ rule, place, cause }: Check, now: number): boolean {
    if (cause === "forced" || cause === "recheck") return false;
    // What a kept rule is told would otherwise be lost; the gates hold its findings instead.
    if (rule.keep && cause === "event") return false;
    const { controls, store } = this.#base;
    if (!controls.isEnabled(rule) || controls.snoozedUntil(rule.name, now) !== undefined) return true;
    if (this.health.isBackingOff(rule.name, place.route.project, now)) return true;
    if (cause === "timer" || rule.checkInterval === 0) return false;
    return isWithin(store.ruleStates.get(rule.name, place.scope)?.checkedAt, rule.checkInterval, now);
  }

  #finish(check: Check, context: CheckContext, result: unknown): CheckOutcome {
    const { rule, place, cause } = check;
    const { store } = this.#base;
    try {
      const findings = findingsIn(result, rule);
      const isTrial = cause === "forced" || cause === "recheck";
      if (isTrial && rule.trigger === "event") return { findings, recorded: [] };
      const memory = isTrial ? undefined : context.changedState();
      if (memory && memory.length > LARGEST_STATE) throw new Refusal("its state is over the limit of 256 KB");
      const changes = isTrial ? onlyTables(context.changes) : context.changes;
      const wasBroken = this.health.failure(rule.name, place.route.project) !== undefined;

      if (findings.length === 0 && rule.trigger === "event" && !memory && (changes?.isEmpty ?? true) && !wasBroken) {
        store.ruleStates.noteCheck(rule.name, place.scope, ownerOf(check), context.now, {
          at: context.now,
          note: context.note,
        });
        return NOTHING;
      }
      return store.db.atomically(() => this.#commit(check, context, { findings, memory, changes }));
    } catch (error) {
      return this.#fail(check, error);
    }
  }

  #commit(
    check: Check,
    { now, note }: CheckContext,
    { findings, memory, changes }: { findings: Finding[]; memory?: string; changes?: Changes },
  ): CheckOutcome {
    const { rule, place, cause, trigger } = check;
    const { store, clock } = this.#base;
    const parent = parentOf(check);
    // One instant serves every gate. It is not the check's own, which a slow check has left behind.
    const decidedAt = clock.now();
    const recorded = this.#journal.apply(changes, parent, decidedAt);

    const { notifiedAt } = store.ruleStates.get(rule.name, place.scope) ?? {};
    const coolsDownAt = isWithin(notifiedAt, rule.cooldown, decidedAt) ? (notifiedAt ?? 0) + rule.cooldown : undefined;
    const effects = this.#decider.decide({ ...check, findings, note, now: decidedAt, coolsDownAt });
    recorded.push(...effects.events.flatMap((event) => this.#journal.append(event, parent, decidedAt)));

    const quiet = findings.length === 0 ? { at: now, note } : undefined;
    const isRepeatable = !effects.stored && !memory && recorded.length === 0 && (changes?.isEmpty ?? true);
    if (trigger && isRepeatable) store.ruleStates.noteCheck(rule.name, place.scope, ownerOf(check), now, quiet);
    else {
      store.ruleStates.update({
        rule: rule.name,
        scope: place.scope,
        project: ownerOf(check),
        ...((cause === "timer" || cause === "event") && { checkedAt: now }),
        ...(quiet && { quiet }),
        ...(effects.notified && { notifiedAt: now }),
        ...(memory && { memory }),
        ...(trigger && { lastEvent: trigger.seq }),
      });
    }
    if (this.health.recovered(rule.name, place.route.project)) {
      const key = brokenRuleKey(rule.name);
      if (!this.health.isFailingAnywhere(rule.name))
        this.#journal.withdraw({ rule: HEALTH, key }, decidedAt, "the rule works again");
    }
    return { findings, recorded, awaitsTurnEnd: effects.awaitsTurnEnd };
  }

  #fail({ rule, place, cause }: Check, thrown: unknown): CheckOutcome {
    const { store, notices, clock, log } = this.#base;
    const error = clip(maskSecrets(messageOf(thrown)), 500);
    // Forced, an event rule has only a stand-in for its event, so failing says little about it.
    if (this.#closed || rule.fault || (cause === "forced" && rule.trigger === "event")) return { ...NOTHING, error };
    const { project, conversation } = place.route;
    const isNews = !this.health.isFailingAnywhere(rule.name) && rule.name !== HEALTH;
    const { at, retryAt } = this.health.failed(rule, project, error, clock.now());
    try {
      return store.db.atomically(() => {
        notices.decided({
          at,
          rule: rule.name,
          outcome: "broken",
          reason: error,
          until: retryAt,
          project,
          conversation,
        });
        const problem = problemFound(brokenRuleKey(rule.name), `The rule ${rule.name} is broken: ${error}`);
        return {
          ...NOTHING,
          error,
          recorded: isNews ? this.#journal.append(problem, { origin: "outside", project }, at) : [],
        };
      });
    } catch (unsaved) {
      log(`The rule ${rule.name} failed (${error}), and that could not be recorded: ${messageOf(unsaved)}`);
      return { ...NOTHING, error };
    }
  }
}

function ownerOf({ rule, place }: Check): string | undefined {
  return rule.scope === "user" ? undefined : place.route.project;
}

function parentOf({ place, trigger }: Check): Parent {
  return { origin: "outside", ...trigger?.event, ...place.route, depth: trigger?.depth };
}

/** A feature's tables record the world, such as a remote that refused us, and a trial run sees the same world. */
function onlyTables(changes: Changes | undefined): Changes | undefined {
  return changes && Object.assign(new Changes(), { tables: changes.tables });
}
