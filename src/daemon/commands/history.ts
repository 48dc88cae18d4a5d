import * as z from "zod";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import { bodyOf } from "../../core/message.ts";
import type { Decision } from "../../core/nudge.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Daemon } from "../daemon.ts";
import { command } from "./command.ts";

const MILESTONES = [
  ...["conversation.started", "conversation.ended", "context.compacted"],
  ...["prompt.submitted", "turn.ended", "turn.resumed", "wait.began", "wait.ended"],
] as const;
const LONGEST_TIMELINE = 300;

export type Milestone = Event<(typeof MILESTONES)[number]>;
export type LabelledDecision = Decision & { label: string; source?: string };

export interface AgentTimeline {
  name: string;
  project?: string;
  /** The newest first. No words of the conversation are among them, since none are kept. */
  past: (Milestone | LabelledDecision)[];
  /** The messages and orders that it has not been handed yet. */
  queued: { id: number; rule: string; label: string; text: string; heldBecause?: string }[];
}

function timelineOf({ store, engine }: Daemon, conversation: Conversation): AgentTimeline {
  const { id, project } = conversation;
  const rules = new Map(engine.rules(project).map((rule) => [rule.name, rule]));
  const decisions = store.history.ofConversation(id, LONGEST_TIMELINE);
  const handed = new Set(decisions.filter(({ outcome }) => outcome === "handed").map(({ rule }) => rule));
  const queued = store.nudges.withStatus("queued", id);
  // A message is queued, handed and delivered, and one line says that. One that still waits has its reason with it.
  const told = decisions
    .filter(({ outcome, rule }) => outcome !== "queued" && !(outcome === "delivered" && handed.has(rule)))
    .filter(({ rule, reason }) => !queued.some((nudge) => nudge.rule === rule && nudge.heldBecause === reason))
    .map((decision) => {
      const { label = decision.rule, source } = rules.get(decision.rule) ?? {};
      return { ...decision, label, source };
    });
  const events = store.events.ofConversation(id, MILESTONES, LONGEST_TIMELINE) as Milestone[];
  return {
    name: nameOf(conversation),
    project,
    past: [...told, ...events].sort((a, b) => b.at - a.at).slice(0, LONGEST_TIMELINE),
    queued: queued.map((nudge) => {
      const { id, rule, label, heldBecause } = nudge;
      return { id, rule, label, heldBecause, text: maskSecrets(bodyOf(nudge)) };
    }),
  };
}

export const historyCommands = {
  timeline: command({
    input: z.object({ conversation: z.string() }),
    run({ daemon }, input): AgentTimeline {
      const conversation = daemon.engine.agents.get(input.conversation);
      if (!conversation) throw new Refusal("Tactful no longer knows of this agent.");
      return timelineOf(daemon, conversation);
    },
  }),
  /** `since` is a midnight on the reader's clock. */
  "stats.days": command({
    openToAgents: "to read",
    input: z.object({ since: z.int().min(0) }),
    run: ({ daemon }, { since }) => daemon.store.history.statsByDay(since),
  }),
};
