import * as z from "zod";
import type { Rule } from "../../core/compile.ts";
import { HOUR, isWithin } from "../../core/duration.ts";
import { messageOf, Refusal, unknownWord } from "../../core/errors.ts";
import { type Action, type Step, stepSchema } from "../../core/finding.ts";
import type { InboxEntry, Nudge } from "../../core/nudge.ts";
import type { Awaitable, HandlerResult, RuleContext } from "../../core/rule.ts";
import { validate } from "../../core/validation.ts";
import type { Base } from "../base.ts";
import { CheckContext } from "../checks/context.ts";
import { isPromiseLike, withinDeadline } from "../checks/deadline.ts";
import type { Dispatcher } from "../checks/dispatcher.ts";
import { isAgentAtWork } from "../decide/situation.ts";
import type { Intake } from "../intake/intake.ts";
import { type Inbox, withoutText } from "./inbox.ts";

export interface ActionRequest {
  id: string;
  action: string;
  input?: string;
  /** The client's process. If it dies, the lease ends. */
  pid?: number;
}

interface Lease {
  nudge: Nudge;
  action: Action;
  pid: number | undefined;
  since: number;
}

const LONGEST_LEASE = HOUR;
const handlerResult = z.union(
  [stepSchema, z.strictObject({ done: z.string() })],
  "A handler returns { argv }, { url } or { done }.",
);

/** What the person does with an inbox entry. */
export class Actions {
  readonly #base: Base;
  readonly #inbox: Inbox;
  readonly #dispatcher: Dispatcher;
  readonly #intake: Intake;
  readonly #leases = new Map<string, Lease>();

  constructor(base: Base, inbox: Inbox, dispatcher: Dispatcher, intake: Intake) {
    this.#base = base;
    this.#inbox = inbox;
    this.#dispatcher = dispatcher;
    this.#intake = intake;
  }

  /** The entry as it is after a recheck; undefined if it is gone or has changed. For interruptions that had to wait. */
  async verify(id: string): Promise<InboxEntry | undefined> {
    const before = this.#inbox.find(id);
    if (before?.standing && (await this.#dispatcher.recheck(before))?.error) return undefined;
    const after = this.#inbox.find(id);
    return after && this.#inbox.entryOf(after, this.#base.clock.now());
  }

  /** Rechecks and leases. A step must be run by the caller, who then calls `finish`. */
  begin({ id, action: actionId, input, pid }: ActionRequest): Promise<HandlerResult> {
    return this.#base.store.db.durably(async () => {
      const nudge = this.#inbox.require(id);
      const action = nudge.actions.find((offered) => offered.id === actionId);
      if (!action)
        throw new Refusal(
          unknownWord(
            "action",
            actionId,
            nudge.actions.map((offered) => offered.id),
          ),
        );
      if (action.asks && !input?.trim()) throw new Refusal(`This action needs your text: ${action.asks}`);
      if (this.#isLeased(id)) throw new Refusal("An action of this entry is already running somewhere else.");

      this.#leases.set(id, { nudge, action, pid, since: this.#base.clock.now() });
      try {
        const rule = await this.#ensureStillTrue(nudge);
        const result = "handler" in action ? await this.#callHandler(rule, nudge, action, input) : stepOf(action);
        if ("done" in result) this.#settle(id);
        return "argv" in result ? { ...result, cwd: result.cwd ?? nudge.route.project } : result;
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
      const { nudge, action } = lease;
      const rule = this.#base.registry.find(nudge.route.project, nudge.rule);
      if (rule?.acted) await this.#inContext(rule, nudge, (context) => rule.acted?.(context, action.id));
    });
  }

  dismiss(id: string): Promise<void> {
    const { store, notices } = this.#base;
    return store.db.durably(() =>
      this.#intake.transact((emit, now) => {
        const nudge = this.#inbox.require(id);
        store.nudges.put(withoutText(nudge, "dismissed", now));
        store.history.count(nudge.rule, { dismissed: 1 });
        notices.about(nudge, now, {
          outcome: "dismissed",
          reason: "you dismissed it; it returns if its evidence changes",
        });
        notices.changed();
        emit(
          { kind: "nudge.dismissed", data: { rule: nudge.rule, key: nudge.key } },
          { ...nudge.route, origin: "person" },
        );
      }),
    );
  }

  #isLeased(id: string): boolean {
    const { clock, machine } = this.#base;
    const lease = this.#leases.get(id);
    return (
      isWithin(lease?.since, LONGEST_LEASE, clock.now()) && (lease?.pid === undefined || machine.isAlive(lease.pid))
    );
  }

  async #ensureStillTrue(nudge: Nudge): Promise<Rule | undefined> {
    const { project } = nudge.route;
    await this.#base.machine.prepare(project);
    const rule = this.#base.registry.find(project, nudge.rule);
    if (rule?.betweenTurns && isAgentAtWork(this.#base, project, this.#base.clock.now())) {
      throw new Refusal("An agent's turn is running in this work tree. Try again when it has ended.");
    }
    if (!nudge.standing) return rule;
    const outcome = await this.#dispatcher.recheck(nudge);
    if (!outcome || outcome.error) {
      throw new Refusal(
        `Nothing was run, because it could not be checked again: ${outcome?.error ?? "its rule is gone"}.`,
      );
    }
    const current = this.#base.store.nudges.inSlot(nudge);
    if (!current) throw new Refusal("Nothing was run, because this is no longer true.");
    if (current.id !== nudge.id) {
      throw new Refusal(
        `Nothing was run, because things have changed since it was offered. It is now entry ${current.id}.`,
      );
    }
    return rule;
  }

  async #callHandler(
    rule: Rule | undefined,
    nudge: Nudge,
    { handler, args }: Extract<Action, { handler: string }>,
    input: string | undefined,
  ): Promise<HandlerResult> {
    const handle = rule && Object.hasOwn(rule.handlers, handler) ? rule.handlers[handler] : undefined;
    if (!rule || !handle) throw new Refusal(`The rule ${nudge.rule} no longer has this action.`);
    try {
      return validate(handlerResult, await this.#inContext(rule, nudge, (context) => handle(context, { args, input })));
    } catch (error) {
      throw new Refusal(messageOf(error));
    }
  }

  async #inContext<Result>(
    rule: Rule,
    { scope, route }: Nudge,
    work: (context: RuleContext) => Awaitable<Result>,
  ): Promise<Result> {
    const { clock, store } = this.#base;
    const context = new CheckContext(this.#base, rule.name, { place: { scope, route }, cause: "forced" }, clock.now());
    const started = work(context as RuleContext);
    const result = isPromiseLike(started) ? await withinDeadline(started, context, clock, rule.timeout) : started;
    const memory = context.changedState();
    if (memory) store.ruleStates.update({ rule: rule.name, scope, project: route.project, memory });
    this.#intake.commit(context, { ...route, origin: "person" });
    return result;
  }

  #settle(id: string): Lease | undefined {
    const { store, notices, clock } = this.#base;
    const lease = this.#leases.get(id);
    if (!lease) return undefined;
    this.#leases.delete(id);
    const { nudge, action } = lease;
    const reason = `you ran the action ${action.id}`;
    store.history.count(nudge.rule, { acted: 1 });
    if (action.harmless) notices.about(nudge, clock.now(), { outcome: "acted", reason });
    else notices.removed(nudge, "acted", reason, clock.now());
    return lease;
  }
}

function stepOf(action: Step): Step {
  return "url" in action ? { url: action.url } : { argv: action.argv, cwd: action.cwd, shows: action.shows };
}
