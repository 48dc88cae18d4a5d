import { HOUR } from "../../core/duration.ts";
import type { Event } from "../../core/event.ts";
import { defineListener, type Listener } from "../../core/feature.ts";
import type { KindHint } from "../../core/rule.ts";
import { peekBranch } from "../../git/head.ts";
import { startOf } from "./briefing.ts";
import { newTopicState, observePrompt, observeReply, thresholdsFor } from "./detector/index.ts";
import { sizesLearned } from "./size.ts";
import { type Plan, RULES } from "./tables.ts";
import { Tracker } from "./tracker.ts";

const QUIET_AFTER_REFUSAL = HOUR;
const PROMPTS_AGENT_IS_SPARED = 2;
const PROMPTS_AN_OFFER_LASTS = 3;
const PROMPTS_A_PLAN_WAITS = 3;
const LONGEST_REQUEST = 1500;
const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_TOOL_CALL = 500;

function onOwn<const Kind extends KindHint>(
  on: Kind | readonly Kind[],
  handle: (tracker: Tracker, event: Event<Kind>) => void,
): Listener {
  return defineListener(on, (context, event) => {
    const tracker = event.origin === "replay" || event.subagent ? undefined : Tracker.of(context);
    if (tracker) handle(tracker, event);
  });
}

/** What becomes of a plan when another turn begins. It must not surface long after its reason. */
function carryOver(plan: Plan, prompt: string): Plan | undefined {
  const { deferred, outlived = 0, request } = plan;
  // One that was not deferred was taken up by no rule, as when its rule is snoozed.
  if (!deferred || outlived >= PROMPTS_A_PLAN_WAITS) return undefined;
  return { ...plan, outlived: outlived + 1, request: request && `${request}\n\n${startOf(prompt, LONGEST_REQUEST)}` };
}

function branchOf({ conversation: { project } }: Tracker): string | undefined {
  return project && peekBranch(project);
}

function learnSizes(tracker: Tracker): void {
  const learned = sizesLearned(tracker.conversation, tracker.notes);
  if (learned) tracker.note(learned);
}

const judgePrompt = onOwn("prompt.submitted", (tracker, { id, at, origin, data, content }) => {
  if (origin !== "person" || content.prompt === undefined) return;
  const { conversation, settings, notes, state: before } = tracker;
  const idleSeconds = data.idleMs === undefined ? undefined : data.idleMs / 1000;
  const branch = branchOf(tracker);
  const { judgement, state } = observePrompt(before, content.prompt, {
    idleSeconds,
    resumed: notes.unseenPast,
    wrappedUp: notes.wrappedUp,
    switchedBranch: Boolean(branch && notes.branch) && branch !== notes.branch,
  });
  const { auto_threshold: auto, suggest_threshold: suggest } = settings;
  const thresholds = thresholdsFor(before, { auto, suggest: Math.min(suggest, auto) });
  const { startedAt = at, toolCalls = 0, toolsRunning = 0 } = conversation.turn ?? {};
  const steers = startedAt < at || toolCalls + toolsRunning > 0;
  const mayOpenSession = settings.compaction_style === "new_session" && judgement.confidence >= thresholds.suggest;
  const request = mayOpenSession ? startOf(content.prompt, LONGEST_REQUEST) : undefined;

  tracker.state = state;
  tracker.note({ prompt: { ...judgement, event: id, thresholds, steers, request, length: data.length } });
  // A branch that the agent makes for its work is no sign of other work.
  tracker.note({ wrappedUp: undefined, branch: undefined });
  if (notes.prompt?.asked && !notes.prompt.confirmed) {
    tracker.note({ spareAgentUntil: conversation.prompts - 1 + PROMPTS_AGENT_IS_SPARED });
  }
  if (notes.plan && !steers) tracker.note({ plan: carryOver(notes.plan, content.prompt) });
  if (conversation.prompts > (notes.offer?.atPrompt ?? Infinity) + PROMPTS_AN_OFFER_LASTS) {
    tracker.withdraw(RULES.offer);
    tracker.note({ offer: undefined });
  }
});

const readReply = onOwn("turn.ended", (tracker, { data, content: { reply = "" } }) => {
  const { tokens, prompt, plan } = tracker.notes;
  if (reply.trim() !== "") tracker.state = observeReply(tracker.state, reply);
  const characters = (prompt?.length ?? 0) + reply.length;
  tracker.note({
    tokens: tokens + Math.ceil(characters / CHARACTERS_PER_TOKEN) + data.toolCalls * TOKENS_PER_TOOL_CALL,
    plan: data.outcome === "interrupted" ? undefined : plan,
    branch: branchOf(tracker),
    leftWork: tracker.conversation.turn?.backgroundWork,
  });
  learnSizes(tracker);
});

/** Some hosts give a size with every tool call, long before the first turn ends. */
const sizeUp = onOwn("tool.finished", learnSizes);

const noteWrapUp = onOwn(["commit.made", "todo.changed"], (tracker, event) => {
  const isFinish =
    event.kind === "commit.made" || (event.data.completed.length > 0 && event.data.done === event.data.total);
  if (isFinish) tracker.note({ wrappedUp: true });
});

const resume = onOwn("conversation.started", (tracker, { data }) => {
  if (data.source === "resume" && tracker.state.exchanges === 0) tracker.note({ unseenPast: true });
});

const settle = onOwn(["context.compacted", "conversation.started", "conversation.ended"], (tracker, event) => {
  const cleared = event.kind === "conversation.started" && event.data.source === "clear";
  if (event.kind === "conversation.started" && !cleared) return;
  tracker.withdraw(RULES.offer, RULES.compact);
  // Writing the row renews it, so an ended conversation must leave none of its words there.
  const emptied = {
    tokens: 0,
    unseenPast: undefined,
    offered: undefined,
    compacted: !cleared,
    summaryTokens: undefined,
  };
  const gone = event.kind === "conversation.ended" ? { prompt: undefined, leftWork: undefined } : emptied;
  tracker.note({ plan: undefined, offer: undefined, orderedAt: undefined, ...gone });
  if (cleared) tracker.state = newTopicState();
});

const hearBack = defineListener(["nudge.dismissed", "nudge.delivered"], (context, { kind, data, at }) => {
  if (kind === "nudge.dismissed" && data.rule === RULES.offer) {
    Tracker.of(context)?.note({ quietUntil: at + QUIET_AFTER_REFUSAL });
  }
  if (kind === "nudge.delivered" && data.rule === RULES.compact && data.key === "order") {
    Tracker.of(context)?.note({ orderedAt: at });
  }
});

/** They run whichever rules are disabled or snoozed, so that the topic is known when a rule comes back. */
export const listeners = [judgePrompt, readReply, sizeUp, noteWrapUp, resume, settle, hearBack];
