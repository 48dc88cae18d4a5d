import { nameOf } from "../core/conversation.ts";
import { Refusal } from "../core/errors.ts";
import { CORE_EVENT_KINDS, type EventDraft, type Route } from "../core/event.ts";
import { defineFeature, defineListener } from "../core/feature.ts";
import type { Priority } from "../core/finding.ts";
import type { Message } from "../core/nudge.ts";
import { defineRule } from "../core/rule.ts";
import { clip } from "../core/text.ts";
import { maskSecrets } from "../secrets/index.ts";
import { ENGINE } from "./checks/registry.ts";

declare module "../core/event.ts" {
  interface EventKinds {
    "tactful.problem": { key: string; text: string; priority: Priority };
    /** `idle`: the agent stands still, with work to do. */
    "tactful.limit": { reason: string; idle?: boolean };
    "tactful.doubt": { key: string; text: string; priority?: Priority };
  }
}

export const HEALTH = "health";
export const FOCUS_EXPIRED = "focus.expired";
const BUDGET = "budget";
const REFILLED = "tactful.refilled";
const DOUBT = "wake_withheld";

/** Only lost data, or a guard that no longer holds, is worth an interruption. */
export function problemFound(key: string, text: string, priority: Priority = "low"): EventDraft {
  return { kind: "tactful.problem", data: { key, text: clip(maskSecrets(text), 2000), priority } };
}

export function limitTripped({ project, conversation }: Route, reason: string, idle?: boolean): EventDraft {
  return { kind: "tactful.limit", project, conversation, data: { reason, idle } };
}

export function wakeWithheld(message: Message, reason: string, priority?: Priority): EventDraft {
  const { rule, key, label, text, route, turn, survivesInterrupt } = message;
  const outlook = turn === undefined || survivesInterrupt ? "This goes with your next prompt" : "It has not been told";
  const words = `was not woken, because ${reason}. ${outlook}: [${label}] ${clip(maskSecrets(text), 500)}`;
  return { kind: "tactful.doubt", ...route, data: { key: `${rule}/${key}`, text: words, priority } };
}

/** How the engine speaks of itself: as rules, under the same gates as any other. */
export const ownRules = defineFeature({
  name: ENGINE,
  // Editors, scripts and other features also see files being written.
  events: [
    ...CORE_EVENT_KINDS.filter((kind) => kind !== "file.written"),
    "tactful.problem",
    "tactful.limit",
    "tactful.doubt",
    REFILLED,
    FOCUS_EXPIRED,
  ],
  promptEvents: [REFILLED],
  rules: [
    defineRule({
      name: HEALTH,
      label: "Tactful",
      description: "A rule is broken, a config file cannot be used, or the database was damaged",
      on: "tactful.problem",
      check: ({ event: { data } }) => ({ ...data, evidence: data.text }),
    }),
    defineRule({
      name: BUDGET,
      label: "Budget",
      description: "Reminders for an agent are being held back to stop a loop",
      on: "tactful.limit",
      scope: "conversation",
      check({ event: { data }, conversation }) {
        if (!conversation) return undefined;
        if (!data.idle) return { text: `${nameOf(conversation)}: ${data.reason}.`, priority: "low" };
        const actions = [{ id: "refill", label: "Refill its budget", handler: "refill" }];
        return { key: "idle", text: `${nameOf(conversation)} stands still: ${data.reason}.`, actions, blocks: true };
      },
      handlers: {
        refill({ conversation, emit }) {
          if (!conversation || conversation.halted)
            throw new Refusal("You have interrupted this agent, so it waits for your next prompt.");
          emit({ kind: REFILLED });
          return {
            done: `${nameOf(conversation)} goes on${conversation.abilities.wake ? "" : " with your next prompt"}.`,
          };
        },
      },
    }),
    defineRule({
      name: DOUBT,
      label: "Not woken",
      description: "An agent is due a wake, and cannot be woken, or Tactful may have missed an Esc",
      on: "tactful.doubt",
      scope: "conversation",
      keep: true,
      check: ({ event: { data }, conversation }) =>
        conversation && { ...data, text: `${nameOf(conversation)} ${data.text}` },
    }),
  ],
  listeners: [
    defineListener(["nudge.delivered"], ({ withdraw }, { data, conversation }) => {
      if (conversation) withdraw(DOUBT, { conversation, key: `${data.rule}/${data.key}` });
    }),
    defineListener(["prompt.submitted", "conversation.ended"], ({ withdraw }, { kind, origin, conversation }) => {
      if (!conversation || (origin !== "person" && kind !== "conversation.ended")) return;
      for (const rule of [BUDGET, DOUBT]) withdraw(rule, { conversation });
    }),
  ],
});
