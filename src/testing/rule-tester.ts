import assert from "node:assert/strict";
import { parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compileRule, type Rule } from "../compile/rule.ts";
import { CORE_EVENT_KINDS } from "../core/event.ts";
import type { GuardVerdict } from "../core/finding.ts";
import type { Outcome } from "../core/nudge.ts";
import type { AnyRuleDefinition } from "../core/rule.ts";
import { hosts } from "../hosts/index.ts";
import { parseMarkdownRule } from "../rules/markdown.ts";
import { readUserFile } from "../system/files.ts";
import { createTimeline, type Timeline, type TimelineOptions } from "./timeline.ts";

export interface RuleCase extends Omit<TimelineOptions, "rules" | "compiled"> {
  name: string;
  /** What happens. */
  play(timeline: Timeline): Promise<unknown>;
  /** For a case that fires: what one of its nudges must contain or match. */
  text?: string | RegExp;
  /** For a guard's case that fires. */
  verdict?: GuardVerdict;
}

const SPOKE = new Set(["notified", "raised", "listed", "queued"]);
const VERDICT_OF: Partial<Record<Outcome, GuardVerdict>> = { denied: "deny", asked: "ask", warned: "warn" };

/**
 * Plays each case on a fresh timeline, and rejects at the first that fails. It demands both kinds of case.
 * A Markdown or shell rule is given as its file's path or URL.
 */
export async function testRule(
  given: AnyRuleDefinition | string | URL,
  cases: { fires: RuleCase[]; quiet: RuleCase[] },
): Promise<void> {
  assert.ok(
    cases.fires?.length > 0 && cases.quiet?.length > 0,
    "A rule needs a case that fires and one that stays quiet.",
  );
  const names = [...cases.fires, ...cases.quiet].map(({ name }) => name);
  assert.equal(new Set(names).size, names.length, "Two cases have the same name.");

  const rule =
    typeof given === "string" || given instanceof URL
      ? ruleIn(given)
      : compileRule({ name: "rule", ...given }, "testRule");

  for (const { name, text, verdict, ...options } of cases.fires) {
    const { said, verdicts, why } = await play(rule, name, options);
    assert.ok(said.length > 0, `"${name}" should fire, but did not: ${why}`);
    assert.ok(!verdict || verdicts.includes(verdict), `"${name}" should ${verdict}, but gave: ${verdicts.join(", ")}`);
    const matches = (nudge: string): boolean =>
      text instanceof RegExp ? nudge.search(text) !== -1 : nudge.includes(text ?? "");
    assert.ok(said.some(matches), `"${name}" should say ${text}, but said: ${said.join(" | ")}`);
  }
  for (const { name, ...options } of cases.quiet) {
    const { said } = await play(rule, name, options);
    assert.equal(said.length, 0, `"${name}" should stay quiet, but said: ${said.join(" | ")}`);
  }
}

function ruleIn(file: string | URL): Rule {
  const path = file instanceof URL ? fileURLToPath(file) : resolve(file);
  return parseMarkdownRule(readUserFile(path), { path, name: parse(path).name }, { kinds: CORE_EVENT_KINDS, hosts });
}

async function play(
  rule: Rule,
  name: string,
  options: Omit<RuleCase, "name">,
): Promise<{ said: string[]; verdicts: GuardVerdict[]; why: string }> {
  const timeline = createTimeline({ ...options, compiled: [{ ...rule, enabled: true }] });
  const said: string[] = [];
  const verdicts: GuardVerdict[] = [];
  const failures: string[] = [];
  timeline.engine.subscribe((bulletin) => {
    if (bulletin.type !== "decision" || bulletin.decision.rule !== rule.name) return;
    const verdict = VERDICT_OF[bulletin.decision.outcome];
    if (verdict) verdicts.push(verdict);
    if (verdict || SPOKE.has(bulletin.decision.outcome)) said.push(bulletin.text ?? "");
    if (bulletin.decision.outcome === "broken") failures.push(bulletin.decision.reason);
  });
  try {
    await options.play(timeline);
    await timeline.advance();
    const history = timeline.why(rule.name);
    // A rule that throws is silent too, which must not pass for quiet.
    const failure = failures[0] ?? history.find(({ outcome }) => outcome === "broken")?.reason;
    assert.ok(failure === undefined, `"${name}" broke the rule: ${failure}`);
    return { said, verdicts, why: history[0]?.reason ?? "" };
  } finally {
    await timeline.close();
  }
}
