import { type Conversation, waitsOf } from "../../core/conversation.ts";
import { digest } from "../../core/digest.ts";
import type { Finding } from "../../core/finding.ts";
import { onOneLine } from "../../core/message.ts";
import { defineRule, type RuleContext } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { briefingKey, finish, pause, resume } from "./course.ts";
import {
  canBeKeptGoing,
  conditionOf,
  GOAL,
  GOAL_CHECK,
  type Goal,
  goalOf,
  isDownForFailure,
  isOpen,
  save,
  triesUsed,
} from "./goal.ts";
import { CannotCheck, type Shortfall, shortfallsOf } from "./measure.ts";
import { workTreeDigest } from "./work-tree.ts";

type Context = RuleContext<string>;

const MOST_FRUITLESS = 2;
const MOST_UNHEARD = 2;
const ADVICE = "Keep working, and do not weaken the check. If you cannot go on without the user, ask them.";

export const goalCheck = defineRule({
  name: GOAL_CHECK,
  label: "Goal",
  description: "Checks an agent's goal when its turn completes, and sends it back to work while the check fails.",
  on: ["turn.ended", "goal.due", "forge.checked", "conversation.ended"],
  to: "agent",
  moment: "wake",
  on_interrupt: "skip",
  priority: "high",
  timeout: "1h",
  check(context) {
    const { conversation, event } = context;
    const goal = goalOf(context, event.conversation);
    if (!conversation || !goal || !isOpen(goal)) return context.explain("the agent has no goal");
    if (context.cause === "forced" || event.origin === "replay" || conversation.halted) return undefined;
    // This comes after the last turn's check, which a headless host may not have waited for.
    if (event.kind === "conversation.ended") return goal.state === "active" ? noteEnd(context, goal) : undefined;
    if (event.kind === "goal.due" && conversation.endedAt !== undefined) return noteEnd(context, goal);

    if (event.kind === "forge.checked" && !goal.checks) return undefined;
    const { turn } = conversation;
    if (!turn?.outcome || (event.kind === "turn.ended" && (event.turn !== turn.id || turn.outcome !== "completed")))
      return undefined;
    if (isDownForFailure(turn, context.now)) return undefined;
    if (goal.isUntold) return context.explain("the agent has yet to get the goal's text");
    if (turn.backgroundWork) return context.explain("the agent is waiting on background work");
    return judge(context, conversation, goal);
  },
});

function noteEnd(context: Context, goal: Goal): undefined {
  const reason = "its conversation has ended. It goes on if you resume that";
  pause(context, goal, reason, { quiet: false });
}

async function judge(context: Context, conversation: Conversation, goal: Goal): Promise<Finding | undefined> {
  const before = await workTreeDigest(context);
  const shortfalls = await shortfallsOf(context, goal).catch((error) => {
    if (error instanceof CannotCheck) return error;
    throw error;
  });
  if (shortfalls instanceof CannotCheck) return void finish(context, goal, "stopped", shortfalls.message);
  if (shortfalls.length === 0) return void finish(context, goal, "passed", conditionOf(goal));

  if (shortfalls.every(({ isPending }) => isPending)) return void context.explain("the forge's checks are running");

  if (goal.state === "paused" && conversation.endedAt !== undefined)
    return void context.explain("its conversation has ended");

  const used = triesUsed(context, goal);
  const findings = digest(shortfalls.map(({ gist }) => gist));
  const { seen } = goal;
  // What the check itself writes is no work of the agent's, so the tree is compared from one check's end to the next's start.
  const isTreeSame = before === undefined ? conversation.turn?.toolCalls === 0 : before === seen?.tree;
  const wasTry = seen !== undefined && used > seen.used;
  const fruitless = isTreeSame && findings === seen?.findings ? goal.fruitless + Number(wasTry) : 0;
  const tree = (await workTreeDigest(context)) ?? "";
  const isWaiting = waitsOf(conversation, context.now).length > 0;
  const hasAsked = conversation.turn?.ending === "blocked" || (goal.hasAsked && isWaiting);
  const checked = { ...goal, used, fruitless, hasAsked, isAnswered: undefined, seen: { tree, findings, used } };

  const summary = shortfalls.map((each) => each.summary).join(", and ");
  const end = reasonToStop(checked, conversation);
  if (end) return void finish(context, checked, "stopped", `${end}, and ${summary}`);
  const wait = reasonToWait(checked, conversation, isWaiting || goal.isAnswered === true);
  if (wait) return void pause(context, checked, wait.reason, wait);
  return sendBack(context, resume(context, checked), summary, shortfalls);
}

function reasonToStop({ used, tries, fruitless }: Goal, conversation: Conversation): string | undefined {
  if (used >= tries) return "it has reached its limit of tries";
  if (fruitless >= MOST_FRUITLESS) return `${MOST_FRUITLESS} tries in a row changed nothing`;
  return canBeKeptGoing(conversation) ? undefined : `${conversation.host} cannot be continued as it runs`;
}

function reasonToWait(
  { unheard, hasAsked }: Goal,
  conversation: Conversation,
  hasSeenQuestion: boolean,
): { reason: string; quiet: boolean } | undefined {
  // The question has an entry of its own.
  if (hasAsked && hasSeenQuestion) {
    return { reason: "the agent has asked you a question. It goes on when you have answered", quiet: true };
  }
  if (hasAsked) return { reason: "the agent waits for you. It goes on with your next prompt", quiet: false };
  if (conversation.planMode)
    return { reason: "the agent is in plan mode. It goes on with your next prompt", quiet: false };
  if (unheard < MOST_UNHEARD) return undefined;
  return { reason: `the agent could not be sent back to work. \`tactful why ${GOAL_CHECK}\` says why`, quiet: false };
}

function sendBack(context: Context, goal: Goal, summary: string, shortfalls: Shortfall[]): Finding | undefined {
  const { id, used, tries, text } = goal;
  save(context, { ...goal, unheard: goal.unheard + 1 });
  context.withdraw(GOAL, { key: briefingKey(goal) });
  context.emit({ kind: "goal.missed", data: { id } });
  context.explain(summary);
  // The forge wakes the agent itself, with the log. If it has nothing new to say, this check comes again.
  if (context.event.kind === "forge.checked" && context.event.data.state === "failed") return undefined;
  // Each try says the whole goal, since a compaction may have summarised it away.
  const aim = `The user's goal is met when ${conditionOf(goal)}${text ? `. In their words: ${clip(onOneLine(text), 1500)}` : "."}`;
  return {
    key: id,
    expires: goal.endsAt,
    text: `Try ${used + 1}/${tries}. ${aim}\nNot done yet: ${summary}. ${ADVICE}`,
    excerpt: shortfalls.flatMap(({ detail }) => detail || []).join("\n"),
  };
}
