import type { Rule } from "../../core/compile.ts";
import { Refusal } from "../../core/errors.ts";
import { type CheckedFinding, findingSchema, isForAgent, MOST_FINDINGS } from "../../core/finding.ts";
import { firstProblem } from "../../core/validation.ts";

/** What a check returned, as findings. Throws if it is nonsense. */
export function findingsIn(result: unknown, rule: Rule): CheckedFinding[] {
  if (result === undefined || result === null || result === false) return [];
  const values = Array.isArray(result) ? result : [result];
  if (values.length > MOST_FINDINGS) throw new Refusal(`it returned more than ${MOST_FINDINGS} findings`);
  const slots = new Set<string>();
  return values.map((value) => {
    const { data: finding } = findingSchema.safeParse(value);
    if (!finding) {
      const { path, message } = firstProblem(findingSchema, value);
      throw new Refusal(`it returned something that is not a finding: ${[...path, message].join(": ")}`);
    }
    const fault = faultIn(finding, rule);
    if (fault) throw new Refusal(`it returned a finding that ${fault}`);
    const slot = `${finding.outlet}\n${finding.key}`;
    if (slots.has(slot)) throw new Refusal("it returned several findings without a different key for each");
    slots.add(slot);
    return finding;
  });
}

function faultIn({ outlet, actions = [] }: CheckedFinding, rule: Rule): string | undefined {
  if (outlet && isForAgent(outlet) && rule.to !== "agent") return "is for the agent, though the rule is to the person";
  const orphan = actions.find((action) => "handler" in action && !Object.hasOwn(rule.handlers, action.handler));
  return orphan && `has the action "${orphan.id}", whose handler the rule lacks`;
}
