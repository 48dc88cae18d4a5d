import type { Conditions, Matched } from "./conditions.ts";
import type { Context } from "./context.ts";
import type { Duration } from "./duration.ts";
import type { Event, EventKinds } from "./event.ts";
import type { Finding, GuardVerdict, Moment, Priority, Step } from "./finding.ts";

export const SCOPES = ["user", "project", "conversation", "subject"] as const;
export type Scope = (typeof SCOPES)[number];

/** Why a check runs. A `forced` check and a `recheck` keep none of their state writes or events. */
export type Cause = "timer" | "event" | "forced" | "recheck";

export type Awaitable<Value> = Value | Promise<Value>;

export interface RuleContext<Kind extends string = never> extends Context {
  readonly event: [Kind] extends [never] ? undefined : Event<Kind>;
  readonly cause: Cause;
  readonly matched: Matched;
  /** This rule's memory in this scope: JSON, changed in place, saved together with the findings. */
  readonly state: Record<string, unknown>;
  /** Aborts at the deadline, and when the rule is snoozed or disabled. */
  readonly signal: AbortSignal;
  /** Withdraws this rule's waiting nudges in this scope: all of them, or the one with this key. */
  clear(key?: string): void;
  /** Gives `why` a few words on this check, whether it finds something or not. They are stored, so quote nobody. */
  explain(note: string): void;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a check that finds nothing need not return.
export type CheckResult = Finding | Finding[] | undefined | null | false | void;

/** What an action's handler is given besides the context. */
export interface HandlerCall {
  args: unknown;
  /** The person's text, for an action that `asks`. */
  input?: string;
}

/** A handler returns the step to run, or a line saying what it did, and whether that is `held`. It refuses by throwing. */
export type HandlerResult = Step | { done: string; held?: boolean };

type Trigger<Kind extends string> =
  | { on: Kind | readonly Kind[]; every?: never; manual?: never }
  | { every: Duration; on?: never; manual?: never }
  | { manual: true; on?: never; every?: never };

type Audience =
  | { to?: "person"; moment?: never; on_interrupt?: never; mid_turn?: never }
  | {
      on: "tool.requested";
      to?: "agent";
      /** For findings that carry none. */
      verdict?: GuardVerdict;
      /** What becomes of the call when the check fails or is late. */
      on_error?: "allow" | "deny";
    }
  | {
      to: "agent";
      moment?: Moment;
      /** Its messages come within the running turn, with the result of the call that caused them. */
      mid_turn?: boolean;
      /** `skip` drops its nudges when the turn is interrupted. `deliver` keeps them for the person's next prompt. */
      on_interrupt: "skip" | "deliver";
    };

interface Fields {
  /** The source id. A rule file's name is the default. */
  name?: string;
  label?: string;
  description?: string;
  /** The default is `conversation` for a rule to the agent, else `project`. */
  scope?: Scope;
  priority?: Priority;
  /** False keeps its nudges off the push channels. */
  push?: boolean;
  /** False makes it opt-in. */
  enabled?: boolean;
  cooldown?: Duration;
  check_interval?: Duration;
  timeout?: Duration;
  /**
   * Its findings answer a request or an outside event, not a turn. They pass the loop guard, wait where others are
   * dropped, and are handed over until confirmed.
   */
  keep?: boolean;
  /** It holds its nudges, and its actions refuse, while an agent's turn runs in the project. */
  between_turns?: boolean;
  /** Its evidence identifies a finding for good, so a dismissal holds even if some checks in between find nothing. */
  exact_evidence?: boolean;
  if?: Conditions;
  /** It wins over `if`, where it covers every command and file that the rule is about. */
  unless?: Conditions;
  /** It is checked on every so many matches in a row. */
  after?: number;
  /** It may keep an agent going for so many turns between two of the person's prompts, outside the budget. */
  tries?: number;
  /** It speaks once in its scope, and again after a compaction. */
  once?: boolean;
}

export type RuleDefinition<Kind extends string = never> = Fields &
  Trigger<Kind> &
  Audience & {
    check(context: RuleContext<Kind>): Awaitable<CheckResult>;
    handlers?: Record<string, (context: RuleContext, call: HandlerCall) => Awaitable<HandlerResult>>;
    /** Called when the step of one of its actions has succeeded. */
    acted?(context: RuleContext, action: string): void;
  };

/** A rule of any trigger, as lists hold it. */
export type AnyRuleDefinition = Fields & { check(context: never): Awaitable<CheckResult> };

/** Completes the known kinds without ruling out others. */
export type KindHint = keyof EventKinds | (string & Record<never, never>);

export function defineRule<const Kind extends KindHint = never>(rule: RuleDefinition<Kind>): RuleDefinition<Kind> {
  return rule;
}
