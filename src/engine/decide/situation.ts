import type { Rule } from "../../compile/rule.ts";
import { type Conversation, isBusy } from "../../core/conversation.ts";
import type { Situation } from "../../core/gates/gate.ts";
import type { Base } from "../base.ts";

export function isAgentAtWork({ store }: Base, project: string | undefined, now: number): boolean {
  return store.conversations
    .live()
    .some((conversation) => conversation.project === project && isBusy(conversation, now));
}

/** What the gates need to know of a rule's surroundings. A rule that no longer exists counts as enabled. */
export function situationOf(
  base: Base,
  name: string,
  where: { project?: string; conversation?: Conversation; rule?: Rule },
  now: number,
): Situation {
  const { controls, registry, settings } = base;
  const { project, conversation, rule = registry.find(project, name) } = where;
  return {
    enabled: controls.isEnabled(rule ?? { name, enabled: true }),
    snoozedUntil: controls.snoozedUntil(name, now),
    focused: controls.isFocused(now),
    interruptPriority: settings(project).interrupt_priority,
    agentAtWork: Boolean(rule?.betweenTurns) && isAgentAtWork(base, project, now),
    conversation,
  };
}
