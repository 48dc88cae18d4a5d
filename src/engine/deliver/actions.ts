import * as z from "zod";
import { stepSchema } from "../../compile/findings.ts";
import type { Rule } from "../../compile/rule.ts";
import { HOUR, isWithin } from "../../core/duration.ts";
import { messageOf, Refusal, unknownWord } from "../../core/errors.ts";
import type { Action, Step } from "../../core/finding.ts";
import type { InboxEntry, Notice, Nudge } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import type { Awaitable, HandlerResult, RuleContext } from "../../core/rule.ts";
import { validate } from "../../core/validation.ts";
import type { Base } from "../base.ts";
import { CheckContext } from "../checks/check-context.ts";
import type { Checks } from "../checks/checks.ts";
import { perform } from "../checks/perform.ts";
import { isAgentAtWork } from "../decide/situation.ts";
import { explain, transition } from "../decide/transition.ts";
import { entryOf, findNotice, requireNotice } from "./inbox.ts";

export interface ActionRequest {
  id: string;
  action: string;
  input?: string;
  /** The client's process. If it dies, the lease ends. */
  pid?: number;
  /** The channel that brought it, for `why`. */
  from?: string;
}

interface Lease {
  notice: Nudge<Notice>;
  action: Action;
  pid: number | undefined;
  since: number;
  from?: string;
}

const LONGEST_LEASE = HOUR;
const handlerResult = z.union(
  [stepSchema, z.strictObject({ done: z.string(), held: z.boolean().optional() })],
  "A handler returns { argv }, { url } or { done }.",
);

/** What the person does with an inbox entry. */
export class Actions {
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #leases = new Map<string, Lease>();

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  /** The entry as it is after a recheck; undefined if it is gone or has changed. For interruptions that had to wait. */
  async verify(id: string): Promise<InboxEntry | undefined> {
    const before = findNotice(this.#base, id);
    if (before && policyOf(before).stands && (await this.#checks.recheck(before))?.error) return undefined;
    const after = findNotice(this.#base, id);
    return after && entryOf(this.#base, after);
  }

  /** Rechecks and leases. A step must be run by the caller, who then calls `finish`. */
  begin({ id, action: actionId, input, pid, from }: ActionRequest): Promise<HandlerResult> {
    return this.#base.store.db.durably(async () => {
      const notice = requireNotice(this.#base, id);
      const offered = notice.actions.map((action) => action.id);
      const action = notice.actions[offered.indexOf(actionId)];
      if (!action) throw new Refusal(unknownWord("action", actionId, offered));
      if (action.asks && !input?.trim()) throw new Refusal(`This action needs your text: ${action.asks}`);
      if (this.#isLeased(id)) throw new Refusal("An action of this entry is already running somewhere else.");

      this.#leases.set(id, { notice, action, pid, from, since: this.#base.clock.now() });
      try {
        const rule = await this.#ensureStillTrue(notice);
        const result = "handler" in action ? await this.#callHandler(rule, notice, action, input) : stepOf(action);
        if ("done" in result) this.#settle(id);
        return "argv" in result ? { ...result, cwd: result.cwd ?? notice.route.project } : result;
      } catch (error) {
        this.#leases.delete(id);
        throw error;
      }
    });
  }

  /** A step that failed or was cancelled leaves the entry in the inbox. */
  finish(id: string, succeeded: boolean): Promise<void> {
    return this.#base.store.db.durably(async () => {
      const lease = succeeded ? this.#settle(id) : undefined;
      this.#leases.delete(id);
      if (!lease) return;
      const { notice, action } = lease;
      const rule = this.#base.registry.find(notice.route.project, notice.rule);
      if (rule?.acted) await this.#inContext(rule, notice, (context) => rule.acted?.(context, action.id));
      if (action.harmless) return;
      // An entry that offers the same action may have been settled by it too.
      const twins = this.#base.store.nudges
        .withStatus("open")
        .filter((other) => other.route.project === notice.route.project && policyOf(other).stands)
        .filter(({ actions }) => actions.some(({ id }) => id === action.id));
      for (const twin of new Map(twins.map((each) => [each.rule, each])).values()) await this.#checks.recheck(twin);
    });
  }

  dismiss(id: string): Promise<void> {
    return this.#base.writeDurably((unit) => {
      const reason = "you dismissed it; it returns if its evidence changes";
      const { rule, key, route, promised } = transition(this.#base, requireNotice(this.#base, id), "dismissed", {
        outcome: "dismissed",
        reason,
      });
      // Dismissing what the person asked for, such as a reminder, counts in `stats` as acting on it.
      this.#base.store.history.count(rule, promised ? { acted: 1 } : { dismissed: 1 });
      unit.emit({ kind: "nudge.dismissed", data: { rule, key } }, { ...route, origin: "person" });
    });
  }

  #isLeased(id: string): boolean {
    const { clock, machine } = this.#base;
    const { since, pid } = this.#leases.get(id) ?? {};
    return isWithin(since, LONGEST_LEASE, clock.now()) && (pid === undefined || machine.isAlive(pid));
  }

  async #ensureStillTrue(notice: Nudge<Notice>): Promise<Rule | undefined> {
    const { project } = notice.route;
    await this.#base.machine.prepare(project);
    const rule = this.#base.registry.find(project, notice.rule);
    if (rule?.betweenTurns && isAgentAtWork(this.#base, project, this.#base.clock.now())) {
      throw new Refusal("An agent's turn is running in this work tree. Try again when it has ended.");
    }
    if (!policyOf(notice).stands) return rule;
    const notRun = (reason: string): Refusal => new Refusal(`Nothing was run, because ${reason}.`);
    if (project !== undefined && !this.#base.machine.exists(project)) throw notRun(`${project} is gone`);
    const { error } = (await this.#checks.recheck(notice)) ?? { error: "its rule is gone" };
    if (error) throw notRun(`it could not be checked again: ${error}`);
    const current = this.#base.store.nudges.inSlot(notice);
    if (!current) throw notRun("this is no longer true");
    if (current.id !== notice.id)
      throw notRun(`things have changed since it was offered. It is now entry ${current.id}`);
    return rule;
  }

  async #callHandler(
    rule: Rule | undefined,
    notice: Notice,
    { handler, args }: Extract<Action, { handler: string }>,
    input: string | undefined,
  ): Promise<HandlerResult> {
    const handle = rule && Object.hasOwn(rule.handlers, handler) ? rule.handlers[handler] : undefined;
    if (!rule || !handle) throw new Refusal(`The rule ${notice.rule} no longer has this action.`);
    try {
      return validate(
        handlerResult,
        await this.#inContext(rule, notice, (context) => handle(context, { args, input })),
      );
    } catch (error) {
      throw new Refusal(messageOf(error));
    }
  }

  #inContext<Result>(
    rule: Rule,
    { scope, route }: Notice,
    run: (context: RuleContext) => Awaitable<Result>,
  ): Awaitable<Result> {
    const { store, write, bulletins } = this.#base;
    return perform(this.#base, {
      open: () => new CheckContext(this.#base, { rule, place: { scope, route }, cause: "forced", byPerson: true }),
      run: (context) => run(context as RuleContext),
      save: (context, result) =>
        write((unit) => {
          const memory = context.changedState();
          if (memory) store.ruleStates.update({ rule: rule.name, scope, project: route.project, memory });
          unit.save(context.changes, { ...route, origin: "person" });
          bulletins.changed();
          return result;
        }),
      timeout: rule.timeout,
    });
  }

  #settle(id: string): Lease | undefined {
    const lease = this.#leases.get(id);
    if (!lease) return undefined;
    this.#leases.delete(id);
    const { notice, action, from } = lease;
    const why = { outcome: "acted", reason: `you ran the action ${action.id}${from ? ` from ${from}` : ""}` } as const;
    this.#base.write(() => {
      this.#base.store.history.count(notice.rule, { acted: 1 });
      if (action.harmless) explain(this.#base, notice, why);
      else transition(this.#base, notice, "gone", why);
    });
    return lease;
  }
}

function stepOf(action: Step): Step {
  return "url" in action ? { url: action.url } : { argv: action.argv, cwd: action.cwd, shows: action.shows };
}
