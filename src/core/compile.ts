import * as z from "zod";
import { MINUTE, SECOND } from "./duration.ts";
import { Refusal } from "./errors.ts";
import { EVENT_KIND } from "./event.ts";
import { MOMENTS, type Moment, PRIORITIES, type Priority } from "./finding.ts";
import type { PolicyName } from "./policy.ts";
import { type RuleDefinition, SCOPES, type Scope } from "./rule.ts";
import { duration } from "./settings.ts";
import { InvalidValue, validate } from "./validation.ts";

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
  enabled: boolean;
  cooldown: number;
  checkInterval: number;
  timeout: number;
  policy: PolicyName;
  /** It may have something for a host, so hooks wait a moment for it. A fixed text for the person never has. */
  reachesHosts: boolean;
  betweenTurns: boolean;
  /** Why it could not be loaded. Such a rule only holds its name's place in the list. */
  fault?: string;
}

export const BUILT_IN = "built-in";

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
  to: z.enum(["person", "agent"]).default("person"),
  moment: z.enum(MOMENTS).optional(),
  on_interrupt: z.enum(["skip", "deliver"]).optional(),
  priority: z.enum(PRIORITIES).default("normal"),
  enabled: z.boolean().default(true),
  cooldown: duration.optional(),
  check_interval: duration.optional(),
  timeout: duration.refine((ms) => ms > 0 && ms <= 10 * MINUTE, 'Expected up to "10m".').optional(),
  keep: z.boolean().default(false),
  between_turns: z.boolean().default(false),
});

const definitionSchema = ruleFields.extend({
  check: callable,
  acted: callable.optional(),
  handlers: z.record(z.string(), callable).default({}),
});

/** Throws an `InvalidValue` that names the field at fault. */
export function compileRule(definition: unknown, source: string): Rule {
  const fields = validate(definitionSchema, definition);
  const { name, on, every, manual, to, on_interrupt, keep } = fields;
  const refuse = (field: string | undefined, message: string): never => {
    throw new InvalidValue({ path: field ? [field] : [], message });
  };
  if ([on, every, manual].filter((trigger) => trigger !== undefined).length !== 1) {
    refuse(undefined, "A rule needs exactly one trigger: on (an event kind), every (a duration) or manual.");
  }
  if (to === "agent" && !on_interrupt) refuse("to", 'A rule to an agent must state on_interrupt: "skip" or "deliver".');
  if (to === "person" && (fields.moment || on_interrupt)) {
    refuse(
      fields.moment ? "moment" : "on_interrupt",
      'This is for rules to an agent. Did you mean to add to: "agent"?',
    );
  }
  if (fields.scope === "subject" && !on) refuse("scope", "Only an event rule can have the scope subject.");

  return {
    name,
    label: fields.label ?? name,
    description: fields.description ?? "",
    source,
    trigger: on ? "event" : manual ? "manual" : "timer",
    on: [...new Set(on)],
    scope: fields.scope ?? (to === "agent" ? "conversation" : "project"),
    to,
    moment: fields.moment ?? "next-prompt",
    survivesInterrupt: on_interrupt === "deliver",
    priority: fields.priority,
    enabled: fields.enabled,
    cooldown: fields.cooldown ?? (every === undefined ? 0 : 30 * MINUTE),
    checkInterval: fields.check_interval ?? every ?? 0,
    timeout: fields.timeout ?? 10 * SECOND,
    policy: on ? (keep ? "kept" : "passing") : keep ? "kept-standing" : "standing",
    reachesHosts: true,
    betweenTurns: fields.between_turns,
    check: fields.check,
    acted: fields.acted,
    handlers: fields.handlers,
  };
}

export function unloadableRule(name: string, source: string, fault: string): Rule {
  const check = (): never => {
    throw new Refusal(fault);
  };
  return { ...compileRule({ name: "unloadable", manual: true, check }, source), name, label: name, fault };
}
