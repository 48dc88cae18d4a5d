import { findingsIn } from "../../compile/findings.ts";
import type { Rule } from "../../compile/rule.ts";
import type { Event } from "../../core/event.ts";
import type { NoticeFinding } from "../../core/finding.ts";
import { bodyOf } from "../../core/message.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import { decide } from "../decide/decider.ts";
import { entryOf } from "../deliver/inbox.ts";
import type { Checks } from "./checks.ts";
import { placesFor } from "./places.ts";

export interface CheckResults {
  /** What holds right now, whatever the gates say. */
  findings: { rule: string; text: string }[];
  errors: { rule: string; error: string }[];
  /** The rules whose findings stay out of the inbox until an agent's turn has ended. */
  waiting: string[];
}

export async function forceChecks(
  base: Base,
  checks: Checks,
  project: string | undefined,
  name?: string,
): Promise<CheckResults> {
  const { registry, controls, store, machine } = base;
  await machine.prepare(project);
  const applies = (rule: Rule): boolean => controls.isEnabled(rule) && (project !== undefined || rule.scope === "user");
  const rules = name === undefined ? registry.view(project).timers.filter(applies) : [registry.require(project, name)];
  const round = new Map();
  const running = rules.flatMap((rule) =>
    placesFor(rule, { project }, store).map(async (place) => {
      const event = rule.trigger === "event" ? standInFor(base, rule, project) : undefined;
      return { rule: rule.name, ...(await checks.run({ rule, place, cause: "forced", event, round })) };
    }),
  );
  const outcomes = await store.db.durably(() => Promise.all(running));
  const found = outcomes.flatMap(({ rule, findings }) => findings.map((finding) => ({ rule, text: bodyOf(finding) })));
  return {
    // A rule that ran for several conversations may have found the same in each.
    findings: [...new Map(found.map((finding) => [`${finding.rule}\n${finding.text}`, finding])).values()],
    waiting: outcomes.filter(({ awaitsTurnEnd }) => awaitsTurnEnd).map(({ rule }) => rule),
    errors: outcomes.flatMap(({ rule, error }) => (error === undefined ? [] : [{ rule, error }])),
  };
}

export function submit(
  base: Base,
  rule: Rule,
  project: string | undefined,
  finding: NoticeFinding,
): Promise<InboxEntry | undefined> {
  const { store, write } = base;
  const [place = { scope: "user", route: {} }] = placesFor(rule, { project }, store);
  const slot = { rule: rule.name, scope: place.scope, outlet: "inbox", key: finding.key ?? "" } as const;
  return store.db.durably(() => {
    const cause = store.nudges.inSlot(slot)?.status === "open" ? "recheck" : "forced";
    write((unit) => decide(base, unit, { rule, place, cause }, findingsIn(finding, rule)));
    const notice = store.nudges.inSlot(slot);
    return notice?.outlet === "inbox" && notice.status === "open" ? entryOf(base, notice) : undefined;
  });
}

/** The latest event that a forced event rule would have seen, without its content. */
function standInFor({ store, clock }: Base, { on }: Rule, project: string | undefined): Event {
  const blank = {
    id: "forced",
    kind: on[0] ?? "",
    origin: "person",
    at: clock.now(),
    project,
    data: {},
    content: {},
  } as const;
  return store.events.latest(on, project) ?? blank;
}
