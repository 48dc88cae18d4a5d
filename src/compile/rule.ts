import * as z from "zod";
import type { Condition } from "../conditions/index.ts";
import { HOUR, MINUTE, SECOND } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { EVENT_KIND } from "../core/event.ts";
import { type GuardVerdict, MOMENTS, type Moment, PRIORITIES, type Priority, VERDICTS } from "../core/finding.ts";
import { MOST_TRIES } from "../core/grant.ts";
import type { PolicyName } from "../core/policy.ts";
import { type RuleDefinition, SCOPES, type Scope } from "../core/rule.ts";
import { duration } from "../core/settings.ts";
import { InvalidValue, validate } from "../core/validation.ts";
import { conditionFor, conditionOnFirstUse, conditionsSchema } from "./conditions.ts";

type Code = Pick<RuleDefinition<string>, "check" | "acted"> & Required<Pick<RuleDefinition<string>, "handlers">>;

/** A checked definition with its defaults filled in. The engine calls every rule, wherever it runs, through `Code`. */
export interface Rule extends Code {
  name: string;
  label: string;
  description: string;
  /** `BUILT_IN`, or where it was defined. */
  source: string;
  /** The feature that a built-in rule belongs to. */
  feature?: string;
  trigger: "timer" | "event" | "manual";
  on: readonly string[];
  scope: Scope;
  to: "person" | "agent";
  moment: Moment;
  survivesInterrupt: boolean;
  priority: Priority;
  push: boolean;
  /** Its entries get their words after the gates, and whoever gives them starts them up the ladder. */
  wordedLater?: boolean;
  enabled: boolean;
  cooldown: number;
  checkInterval: number;
  timeout: number;
  policy: PolicyName;
  /** It may have something for a host, so hooks wait a moment for it. A fixed text for the person never has. */
  reachesHosts: boolean;
  betweenTurns: boolean;
  exactEvidence: boolean;
  /** Its `if` and `unless`, if it has either. */
  condition?: Condition;
  /** It is checked on every so many matches in a row. */
  after: number;
  once: boolean;
  tries?: number;
  midTurn: boolean;
  /** Set for a rule on `tool.requested`. Without a verdict here, each finding brings its own. */
  guard?: { verdict?: GuardVerdict; onError: "allow" | "deny" };
  /** What a Markdown or shell rule says, with its placeholders. */
  text?: string;
  /** It runs no code, so its condition and its text are all there is to it. */
  isPlain?: boolean;
  /** Why it could not be loaded. Such a rule only holds its name's place in the list. */
  fault?: string;
}

export const BUILT_IN = "built-in";
export const GUARD_EVENT = "tool.requested";

const callable = z.custom<never>((value) => typeof value === "function", "Expected a function.");
const kind = z.string().regex(EVENT_KIND, 'Expected an event kind, such as "turn.ended".');

export const ruleFields = z.strictObject({
  name: z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,79}$/u, "Expected up to 80 letters, digits, _ and -."),
  label: z
    .string()
    .regex(/^[^\p{Cc}[\]]{1,60}$/u, "Expected up to 60 characters, without brackets.")
    .optional(),
  description: z.string().max(300).optional(),
  on: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(kind).min(1)).optional(),
  every: duration.optional(),
  manual: z.literal(true).optional(),
  scope: z.enum(SCOPES).optional(),
  to: z.enum(["person", "agent"]).optional(),
  moment: z.enum(MOMENTS).optional(),
  on_interrupt: z.enum(["skip", "deliver"]).optional(),
  priority: z.enum(PRIORITIES).default("normal"),
  push: z.boolean().default(true),
  enabled: z.boolean().default(true),
  cooldown: duration.optional(),
  check_interval: duration.optional(),
  timeout: duration.refine((ms) => ms > 0 && ms <= HOUR, 'Expected up to "1h".').optional(),
  keep: z.boolean().default(false),
  between_turns: z.boolean().default(false),
  exact_evidence: z.boolean().default(false),
  if: conditionsSchema.optional(),
  unless: conditionsSchema.optional(),
  after: z.int("Expected a count, such as 3.").min(1).optional(),
  tries: z.int("Expected a count, such as 5.").min(1).max(MOST_TRIES).optional(),
  once: z.boolean().optional(),
  mid_turn: z.boolean().optional(),
  verdict: z.enum(VERDICTS).optional(),
  on_error: z.enum(["allow", "deny"]).optional(),
});

const definitionSchema = ruleFields.extend({
  check: callable,
  acted: callable.optional(),
  handlers: z.record(z.string(), callable).default({}),
});

type Fields = z.output<typeof ruleFields>;

/** Throws an `InvalidValue` that names the field at fault. */
export function compileRule(definition: unknown, source: string): Rule {
  const fields = validate(definitionSchema, definition);
  const { name, on, every, manual, on_interrupt, keep } = fields;
  const isGuard = on?.includes(GUARD_EVENT) ?? false;
  const to = fields.to ?? (isGuard ? "agent" : "person");
  const [field, message] = misfitIn(fields, to, isGuard) ?? [];
  if (message) throw new InvalidValue({ path: field ? [field] : [], message });

  return {
    name,
    label: fields.label ?? name,
    description: fields.description ?? "",
    source,
    trigger: on ? "event" : manual ? "manual" : "timer",
    on: [...new Set(on)],
    scope: fields.scope ?? (to === "agent" ? "conversation" : "project"),
    to,
    moment: fields.moment ?? (fields.tries ? "continue" : "next-prompt"),
    survivesInterrupt: on_interrupt === "deliver",
    priority: fields.priority,
    push: fields.push,
    enabled: fields.enabled,
    cooldown: fields.cooldown ?? (every === undefined ? 0 : 30 * MINUTE),
    checkInterval: fields.check_interval ?? every ?? 0,
    timeout: fields.timeout ?? (fields.tries ? 10 * MINUTE : (isGuard ? 3 : 10) * SECOND),
    policy: on ? (keep && !isGuard ? "kept" : "passing") : keep ? "kept-standing" : "standing",
    reachesHosts: true,
    betweenTurns: fields.between_turns,
    exactEvidence: fields.exact_evidence,
    condition:
      fields.if || fields.unless
        ? (source === BUILT_IN ? conditionOnFirstUse : conditionFor)(fields, on ?? [])
        : undefined,
    after: fields.after ?? 1,
    once: fields.once ?? false,
    tries: fields.tries,
    midTurn: fields.mid_turn ?? false,
    guard: isGuard ? { verdict: fields.verdict, onError: fields.on_error ?? "allow" } : undefined,
    check: fields.check,
    acted: fields.acted,
    handlers: fields.handlers,
  };
}

/** The first field that does not go with the others, and why. */
function misfitIn(fields: Fields, to: Rule["to"], isGuard: boolean): [keyof Fields | undefined, string] | undefined {
  const { on, every, manual } = fields;
  const firstOf = (...names: (keyof Fields)[]): keyof Fields | undefined => names.find((name) => fields[name]);
  if ([on, every, manual].filter((trigger) => trigger !== undefined).length !== 1) {
    return [undefined, "A rule needs exactly one trigger: on (an event kind), every (a duration) or manual."];
  }
  if (isGuard && new Set(on).size > 1) return ["on", `A guard is on ${GUARD_EVENT} alone.`];
  const forGuards = !isGuard && firstOf("verdict", "on_error");
  if (forGuards) return [forGuards, `This is for guards. Did you mean on: ${GUARD_EVENT}?`];
  if (to === "agent" && !isGuard && !fields.on_interrupt) {
    return ["to", 'A rule to an agent must state on_interrupt: "skip" or "deliver".'];
  }
  const forAgents = to === "person" && firstOf("moment", "on_interrupt", "mid_turn", "tries");
  if (forAgents) return [forAgents, 'This is for rules to an agent. Did you mean to add to: "agent"?'];
  const startsNoTurn =
    isGuard || fields.moment === "next-prompt" || (fields.scope ?? "conversation") !== "conversation";
  if (fields.tries && startsNoTurn) return ["tries", "This is for a rule that continues or wakes one conversation."];
  if (fields.scope === "subject" && !on) return ["scope", "Only an event rule can have the scope subject."];
  const forEvents = !on && firstOf("after", "once");
  return forEvents ? [forEvents, "This is for rules on an event."] : undefined;
}

export function unloadableRule(name: string, source: string, fault: string): Rule {
  const check = (): never => {
    throw new Refusal(fault);
  };
  return { ...compileRule({ name: "unloadable", manual: true, check }, source), name, label: name, fault };
}
