import type { CheckedFinding } from "../../compile/findings.ts";
import { digest } from "../../core/digest.ts";
import { type Route, routeOf } from "../../core/event.ts";
import { rank } from "../../core/finding.ts";
import type { Candidate } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Base } from "../base.ts";
import type { CheckRequest } from "../checks/check-context.ts";

/** A finding as one of the three kinds of nudge, with all that it takes from its rule and its check. */
export function candidateFor(base: Base, finding: CheckedFinding, check: CheckRequest, now: number): Candidate {
  const { rule, place, event, cause } = check;
  const { text, excerpt, expires, key = "", outlet = rule.to === "agent" ? "message" : "inbox" } = finding;
  const own = rule.scope === "user" && outlet === "inbox" ? {} : place.route;
  const common = {
    rule: rule.name,
    label: rule.label,
    file: rule.source.startsWith("/") ? rule.source : undefined,
    scope: place.scope,
    key,
    route: routeOf(finding.route ? { ...own, ...finding.route } : own),
    policy: rule.policy,
    priority: finding.priority && rank(finding.priority) < rank(rule.priority) ? finding.priority : rule.priority,
    text,
    excerpt,
    expires,
    createdAt: now,
    updatedAt: now,
  };
  const evidenceOr = (occasion: unknown): string => digest(finding.evidence ?? event?.id ?? occasion);
  if (outlet === "inbox") {
    const { actions = [], blocks, seen, promised } = finding;
    const masked = excerpt && maskSecrets(excerpt);
    return { outlet, actions, blocks, seen, promised, evidence: evidenceOr(text), ...common, excerpt: masked };
  }

  const route = conversationRoute(base, common.route, own, finding.route?.thread);
  const forConversation = {
    // Each time that the person runs a manual rule, they mean the agent to hear it.
    evidence: evidenceOr(rule.trigger === "manual" && cause === "forced" ? now : text),
    moment: finding.moment ?? rule.moment,
    turn: route.conversation === event?.conversation ? event?.turn : undefined,
    survivesInterrupt: rule.survivesInterrupt,
    ...common,
    route,
  };
  if (outlet !== "message") return { outlet, ...forConversation };

  const { due, inboxText } = finding;
  if (route.conversation === undefined && policyOf(rule).noAgent === "inbox") {
    const forPerson = inboxText ?? `No agent was there to be told: ${text}`;
    return candidateFor(base, { ...finding, outlet: "inbox", text: forPerson }, check, now);
  }
  // What restores a compacted context is needed by the turn that is running.
  const midTurn = finding.midTurn ?? (rule.midTurn || event?.kind === "context.compacted" || undefined);
  const relayed = (rule.feature && event && bringsOthersWords(base, event.kind)) || undefined;
  const message = { outlet, due, inboxText, midTurn, relayed, tries: rule.tries, ...forConversation };
  const isFeedback = midTurn && check.followsCall && message.turn !== undefined && policyOf(rule).aboutTurn;
  if (isFeedback) return { ...message, moment: "next-prompt", feedbackOn: event?.id };
  return message.moment === "next-prompt" ? message : { ...message, checkedAt: check.checkedAt };
}

function bringsOthersWords({ registry, features }: Base, kind: string): boolean {
  return registry.countsAsPrompt(kind) || features.some(({ relayedEvents }) => relayedEvents?.includes(kind));
}

/** A nudge for an agent that names no conversation goes to the one most recently active in its project. */
function conversationRoute({ store }: Base, route: Route, own: Route, thread: string | undefined): Route {
  const conversation =
    route.conversation ??
    store.conversations.live().find(({ project }) => route.project === undefined || project === route.project)?.id;
  if (conversation === own.conversation) return route;
  return { ...route, conversation, project: store.conversations.get(conversation)?.project, thread };
}
