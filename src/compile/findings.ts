import * as z from "zod";
import { Refusal } from "../core/errors.ts";
import { isForAgent, MOMENTS, ORDERS, PRIORITIES, type Step, VERDICTS } from "../core/finding.ts";
import { firstProblem } from "../core/validation.ts";
import type { Rule } from "./rule.ts";

const LONGEST_TEXT = 64_000;
const MOST_FINDINGS = 10_000;

const line = z.string().min(1).max(200);
const command = z.strictObject({
  argv: z.array(z.string()).min(1),
  cwd: z.string().optional(),
  shows: z.enum(["diff", "log", "locations"]).optional(),
});
const link = z.strictObject({ url: z.url({ protocol: /^https?$/ }) });
const offer = { id: line, label: line, harmless: z.boolean().optional() };
const optionalText = z.string().max(LONGEST_TEXT).optional();

export const stepSchema: z.ZodType<Step> = z.union([command, link], "expected { argv } or an http(s) { url }");

/** It takes the fields of all three kinds, since only the rule says which is meant. */
const findingSchema = z.strictObject({
  text: z.string().max(LONGEST_TEXT).regex(/\S/, "expected some text"),
  evidence: z.unknown().optional(),
  key: z.string().max(1000).optional(),
  actions: z
    .array(
      z.union(
        [
          command.extend(offer),
          link.extend(offer),
          z.strictObject({
            ...offer,
            asks: line.optional(),
            afar: z.enum(["always", "if-whole"]).optional(),
            handler: line,
            args: z.unknown().optional(),
          }),
        ],
        "expected an id, a label, and one of argv, url and handler",
      ),
    )
    .max(20)
    .optional(),
  excerpt: optionalText,
  blocks: z.boolean().optional(),
  seen: z.boolean().optional(),
  promised: z.boolean().optional(),
  outlet: z.enum(["inbox", "message", ...ORDERS]).optional(),
  moment: z.enum(MOMENTS).optional(),
  midTurn: z.boolean().optional(),
  priority: z.enum(PRIORITIES).optional(),
  route: z.partialRecord(z.enum(["project", "conversation", "thread", "subject"]), z.string().optional()).optional(),
  due: z.number().optional(),
  expires: z.number().optional(),
  inboxText: optionalText,
  verdict: z.enum(VERDICTS).optional(),
});

export type CheckedFinding = z.output<typeof findingSchema>;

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

function faultIn({ outlet, verdict, actions = [] }: CheckedFinding, rule: Rule): string | undefined {
  if (verdict && !rule.guard) return "has a verdict, though the rule is not on tool.requested";
  if (rule.guard && !verdict && !rule.guard.verdict) return "has no verdict: deny, ask or warn";
  if (outlet && isForAgent(outlet) && rule.to !== "agent") return "is for the agent, though the rule is to the person";
  const orphan = actions.find((action) => "handler" in action && !Object.hasOwn(rule.handlers, action.handler));
  return orphan && `has the action "${orphan.id}", whose handler the rule lacks`;
}
