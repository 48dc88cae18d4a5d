import * as z from "zod";
import { surroundingsAt } from "../../compile/local.ts";
import type { Rule } from "../../compile/rule.ts";
import { ALWAYS, factsOf, fillIn } from "../../conditions/index.ts";
import type { Event } from "../../core/event.ts";
import type { GuardVerdict } from "../../core/finding.ts";
import { type ReportedCall, toolCallOf } from "../../core/tool-call.ts";
import { command } from "./command.ts";

export interface RuleMet {
  rule: string;
  /** Null for a rule that is no guard, or whose check decides. */
  verdict: GuardVerdict | null;
  text: string;
  on: string;
  /** Its conditions hold, and its check, which was not run, would have the last word. */
  hasCheck: boolean;
}

const occasion = z.object({
  /** Where the command would start, and a relative path does. */
  folder: z.string(),
  home: z.string(),
  command: z.string().optional(),
  path: z.string().optional(),
  text: z.string().optional(),
  prompt: z.string().optional(),
  tool: z.string().optional(),
  host: z.string().optional(),
});

type Imagined = Pick<Event, "kind" | "data" | "content">;

/** Rules that are off or snoozed are tried too. `list` tells which those are. */
export const tryRules = command({
  openToAgents: "to read",
  input: occasion,
  run({ daemon: { engine }, project }, input): RuleMet[] {
    // Of a check without conditions, nothing can be said without running it.
    const rules = engine.rules(project).filter((rule) => rule.isPlain || rule.condition);
    const where = surroundingsAt(project ?? input.folder, input.home);
    const events = eventsOf(input).map((event) => ({ kind: event.kind, facts: factsOf(event, input, where) }));
    const meet = (rule: Rule): RuleMet[] => {
      for (const { kind, facts } of events.filter(({ kind }) => rule.on.includes(kind))) {
        const judgement = (rule.condition ?? ALWAYS).judge(facts);
        if (judgement.failed !== undefined) continue;
        const text = fillIn(rule.text ?? rule.description, judgement.matched());
        return [{ rule: rule.name, verdict: rule.guard?.verdict ?? null, text, on: kind, hasCheck: !rule.isPlain }];
      }
      return [];
    };
    return rules.flatMap(meet);
  },
});

/** A call is taken to succeed, and a path both to be edited and to be read. */
function eventsOf({ folder, home, command, path, text, prompt, tool }: z.output<typeof occasion>): Imagined[] {
  const calls: ReportedCall[] = [];
  if (command !== undefined) calls.push({ tool: tool ?? "bash", command, input: { command } });
  if (path !== undefined) {
    calls.push({ tool: tool ?? "edit", files: [path], text }, { tool: tool ?? "read", reads: [path] });
  }
  const events = calls.flatMap((reported): Imagined[] => {
    const call = toolCallOf(reported, folder, home);
    const content = { call, input: reported.input };
    const written = reported.files ? call.writes : [];
    return [
      { kind: "tool.requested", data: {}, content },
      { kind: "tool.finished", data: { ok: true }, content },
      ...written.map((file) => ({ kind: "file.written", data: { path: file }, content: {} })),
    ];
  });
  return prompt === undefined ? events : [...events, { kind: "prompt.submitted", data: {}, content: { prompt } }];
}
