// Judges a call while the daemon is dead or hung: by the Markdown guards as they are on disk now. It runs no code.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { LIBRARIES, surroundingsAt } from "../compile/local.ts";
import type { Rule } from "../compile/rule.ts";
import { ALWAYS, type Condition, compileCondition, type Facts, factsOf, fillIn } from "../conditions/index.ts";
import { conversationId } from "../core/agent.ts";
import type { Route } from "../core/event.ts";
import type { GuardRequest, Objection } from "../core/guard.ts";
import { toolCallOf } from "../core/tool-call.ts";
import { isTable } from "../core/validation.ts";
import type { RuleSwitches } from "../store/controls.ts";
import { findProject } from "../system/projects.ts";
import { mayGuard, parseMarkdownRule } from "./markdown.ts";
import { type Survey, survey } from "./survey.ts";
import { type Approvals, approvedStates, fingerprintOf } from "./trust.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A guard with code, which says `on_error: deny`. */
export type StrictGuard = Pick<Rule, "name" | "label"> & Condition["written"];

/** What the daemon last knew. */
export interface Standby {
  isOff: boolean;
  switches: [name: string, switches: RuleSwitches][];
  rootMarkers: readonly string[];
  approvals: Approvals;
  /** By project, with "" for any other place. */
  strict: [project: string, guards: StrictGuard[]][];
}

export interface GivenVerdict extends Route {
  at: number;
  tool: string;
  objections: Objection[];
}

type Guard = Pick<Rule, "name" | "label" | "condition" | "guard" | "text" | "isPlain" | "enabled">;

const UNCHECKED = "This guard could not check the call, since Tactful's daemon does not answer.";

export function judgeAlone(
  request: GuardRequest,
  config: string,
  known: Partial<Standby>,
  vocabulary: Vocabulary,
): GivenVerdict {
  const { isOff, rootMarkers = [], approvals = [] } = known;
  const { call: reported, cwd = process.cwd() } = request;
  const [at, home, project] = [Date.now(), homedir(), findProject(cwd, rootMarkers)];
  const folders = isOff ? [] : [survey(config), ...trustedSurvey(project, approvals)];

  const strict = new Map(isOff ? [] : known.strict);
  const guards = new Map<string, Guard>();
  for (const { name, label, ...written } of strict.get(project ?? "") ?? strict.get("") ?? []) {
    guards.set(name, {
      name,
      label,
      enabled: true,
      guard: { onError: "deny" },
      condition: compileCondition(written, LIBRARIES),
    });
  }
  // A project's rule takes the place of the user's of that name, whatever it is.
  for (const file of new Map(folders.flatMap(({ rules }) => rules).map((each) => [each.name, each])).values()) {
    if (file.text === undefined) continue;
    guards.delete(file.name);
    const rule = mayGuard(file.text) ? attempt(() => parseMarkdownRule(file.text ?? "", file, vocabulary)) : undefined;
    if (rule?.guard) guards.set(rule.name, rule);
  }

  const switches = new Map(known.switches);
  const configured = new Map(folders.flatMap(switchesIn));
  const inForce = [...guards.values()].filter(({ name, enabled }) => {
    const { enabled: thrown, snoozedUntil = 0 } = switches.get(name) ?? {};
    return (thrown ?? configured.get(name.toLowerCase()) ?? enabled) && snoozedUntil <= at;
  });
  const content = { call: toolCallOf(reported, cwd, home), input: reported.input };
  const facts = factsOf({ content }, request, surroundingsAt(project ?? cwd, home));
  const objections = inForce.flatMap((guard) => objectionOf(guard, facts) ?? []);
  return { at, project, conversation: conversationId(request), tool: reported.tool, objections };
}

function objectionOf(
  { name: rule, label, condition, guard, text = "", isPlain }: Guard,
  facts: Facts,
): Objection | undefined {
  const judgement = attempt(() => (condition ?? ALWAYS).judge(facts));
  if (judgement?.failed !== undefined) return undefined;
  if (judgement && isPlain && guard?.verdict)
    return { rule, label, verdict: guard.verdict, text: fillIn(text, judgement.matched()) };
  return guard?.onError === "deny" ? { rule, label, verdict: "deny", text: UNCHECKED } : undefined;
}

function trustedSurvey(project: string | undefined, approvals: Approvals): Survey[] {
  if (project === undefined || !existsSync(join(project, ".tactful"))) return [];
  const states = approvedStates(approvals, project);
  // A stranger's files are not even read.
  const found = states.length > 0 ? attempt(() => survey(join(project, ".tactful"), project)) : undefined;
  return found && states.includes(fingerprintOf(project, found)) ? [found] : [];
}

/** Each `enabled` under `[rules]`, by the rule's name in lower case. */
function switchesIn({ config }: Survey): [string, boolean][] {
  const entriesOf = (table: unknown): [string, unknown][] =>
    Object.entries(isTable(table) ? table : {}).map(([key, value]) => [key.toLowerCase(), value]);
  const rules = new Map(entriesOf(attempt(() => parse(config?.text ?? "")))).get("rules");
  return entriesOf(rules).flatMap(([name, overrides]): [string, boolean][] => {
    const enabled = new Map(entriesOf(overrides)).get("enabled");
    return typeof enabled === "boolean" ? [[name, enabled]] : [];
  });
}

/** The daemon reports what is broken, once it is back. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
