import type { Failure } from "../../core/agent.ts";
import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { DAY, formatSpan } from "../../core/duration.ts";
import type { Event } from "../../core/event.ts";
import { defineListener } from "../../core/feature.ts";
import type { NoticeFinding } from "../../core/finding.ts";
import { defineRule, type RuleContext } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { isShownByHost } from "../../core/wait.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { answerActions, giveAnswer } from "./answering.ts";
import { endedUnseen, hasGoal, isPersonsPrompt, jumpActions, LONG_TURN } from "./conversations.ts";
import { NEEDS_INPUT, questionsOf } from "./questions.ts";
import { timersOf } from "./timers.ts";
import { asExcerpt, openWaits } from "./waits.ts";

const RULE = "agent_waiting";
/** The key of the entry on how a turn ended. Every other key of the rule is a wait's id. */
const TURN = "turn";
const LONGEST_ERROR = 300;

const CAUSES: Record<Failure["cause"], string> = {
  usage: "has reached its usage limit",
  rate: "was stopped by a rate limit",
  billing: "stopped over a billing problem",
  login: "stopped, and needs you to log in",
  context: "stopped because its context is full",
  server: "stopped because its provider is overloaded or down",
  network: "stopped because it cannot reach its provider",
  other: "stopped with an error",
};

function hasJustAsked(context: Context, conversation: Conversation, { turn, at }: Event): boolean {
  const isFresh = questionsOf(context, conversation).some(
    (open) => !open.offer && open.turn === turn && at - open.askedAt < LONG_TURN,
  );
  return isFresh && context.isEnabled(NEEDS_INPUT);
}

function waitEntry(
  context: Context,
  conversation: Conversation,
  { data: { id }, content }: Event<"wait.began">,
): NoticeFinding | undefined {
  const wait = openWaits(context, conversation).find((open) => open.id === id && isShownByHost(open));
  if (!wait) return undefined;
  const asker = wait.subagent ? `A subagent of ${nameOf(conversation)}` : nameOf(conversation);
  const tool = wait.tool ? ` to use ${clip(wait.tool, 100)}` : "";
  const wants = wait.kind === "permission" ? `awaits your permission${tool}` : "asks in a dialog";
  const where = wait.answerable ? "" : " (answer at its terminal)";
  const text = `${asker} ${wants}${where}${wait.text ? ":" : "."}`;
  const actions = [...answerActions(wait, content.questions), ...jumpActions(conversation)];
  return { key: id, text, excerpt: wait.text || undefined, evidence: id, actions };
}

function failureEntry(name: string, { data, content, at }: Event<"turn.ended">): NoticeFinding {
  const { cause = "other", resetsAt = 0 } = data.failure ?? {};
  const time = new Date(resetsAt).toLocaleString(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });
  const reset = resetsAt > at ? `, which resets in ${formatSpan(resetsAt - at)} (${time})` : "";
  const excerpt = content.reply ? asExcerpt(content.reply, LONGEST_ERROR).text : undefined;
  // A timer may wake it into the same failure again and again, which is no news.
  const evidence = [cause, resetsAt];
  return { text: `${name} ${CAUSES[cause]}${reset}${excerpt ? ":" : "."}`, excerpt, blocks: true, evidence };
}

function stillOpen({ service }: Context): string {
  const [progress, [next]] = [service("todos")?.progress(), service("todos")?.openItems() ?? []];
  return progress && next
    ? `, but stopped at ${progress.done}/${progress.total}. Next on its list: ${clip(maskSecrets(next.text), 100).replace(/\.$/, "")}`
    : "";
}

/** It worked on its list in this turn, left most of it open, and neither asked anything nor means to come back. */
function hasStoppedShort(context: Context, { id, turn, planMode }: Conversation): boolean {
  const todos = context.service("todos");
  const { done = 0, total = 0 } = todos?.progress() ?? {};
  if (!turn || turn.asked || planMode || done * 2 >= total) return false;
  return turn.toolCalls > 0 && (todos?.updatedAt() ?? 0) >= turn.startedAt && timersOf(context, id).length === 0;
}

function endingEntry(
  context: RuleContext<string>,
  conversation: Conversation,
  event: Event<"turn.ended">,
): NoticeFinding | undefined {
  const name = nameOf(conversation);
  const { outcome, durationMs, inferred } = event.data;
  const { jobStartedAt, backgroundWork } = conversation.turn ?? {};
  const took = jobStartedAt === undefined ? durationMs : event.at - jobStartedAt;
  const isShort = took <= LONG_TURN;
  if (outcome === "failed") return failureEntry(name, event);
  if (inferred && conversation.crashed) return { text: `${name} crashed in the middle of a turn.` };

  if (outcome === "interrupted") context.explain("the turn was interrupted");
  else if (backgroundWork) context.explain("the agent is waiting on background work");
  else if (hasGoal(context, conversation)) context.explain("its goal says how the job ends");
  else if (isShort && !hasStoppedShort(context, conversation)) context.explain("the turn took no more than a minute");
  else if (hasJustAsked(context, conversation, event)) context.explain("its question is in the inbox instead");
  else {
    // Whoever has just prompted it is probably still there.
    const seen = (isShort && event.origin !== "nudge") || undefined;
    return { text: `${name} finished after ${formatSpan(took)}${stillOpen(context)}.`, seen };
  }
  return undefined;
}

export const agentWaiting = defineRule({
  name: RULE,
  label: "Agent waiting",
  description: "An agent awaits permission, shows a dialog, has failed, or has finished a job that took over a minute.",
  on: ["wait.began", "turn.ended"],
  scope: "conversation",
  check(context) {
    const { conversation, event } = context;
    if (!conversation || event.origin === "replay") return undefined;
    const common = { actions: jumpActions(conversation), expires: event.at + DAY };
    if (event.kind === "wait.began") {
      const entry = waitEntry(context, conversation, event);
      return entry && { ...common, ...entry, blocks: true };
    }
    const entry = endingEntry(context, conversation, event);
    return entry && { ...common, evidence: [event.turn, event.data.outcome], ...entry, key: TURN };
  },
  handlers: { answer: giveAnswer },
});

export const waitingListener = defineListener(
  [
    "wait.ended",
    "prompt.submitted",
    "question.answered",
    "message.told",
    "goal.assigned",
    "forge.triggered",
    "turn.ended",
    "turn.resumed",
    "conversation.ended",
  ],
  (context, event) => {
    const { conversation } = context;
    if (!conversation || event.origin === "replay") return;
    const clear = (key: string): void => context.withdraw(RULE, { conversation: conversation.id, key });

    if (event.kind === "wait.ended") clear(event.data.id);
    else if (event.kind === "turn.ended") {
      const { outcome, toolCalls } = event.data;
      const hasRecovered =
        conversation.earlierTurns[0]?.outcome === "failed" && (outcome === "completed" || toolCalls > 0);
      if (outcome === "interrupted" || hasRecovered) clear(TURN);
    } else if (event.kind === "conversation.ended") {
      if (!endedUnseen(conversation)) clear(TURN);
    } else if (event.kind !== "prompt.submitted" || isPersonsPrompt(event)) clear(TURN);
  },
);
