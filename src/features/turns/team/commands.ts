import * as z from "zod";
import type { Context } from "../../../core/context.ts";
import { type Conversation, findNamed, isBusy, isRunning, nameOf, waitsOf } from "../../../core/conversation.ts";
import { isWithin, SECOND } from "../../../core/duration.ts";
import { Refusal } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import type { Step } from "../../../core/finding.ts";
import { isShownByHost } from "../../../core/wait.ts";
import { requireRule } from "../../pauses.ts";
import { jumpActions } from "../conversations.ts";
import { holdOn, holdOnWake } from "../holds.ts";
import { words } from "../words.ts";
import { isStopping, orderInterrupt } from "./interrupts.ts";
import { followedBy, send } from "./lead.ts";
import { awaitsPersonsWords, LIFETIME, LONGEST_LETTER, post, TELL } from "./messages.ts";
import { listAgents } from "./roster.ts";

/** So soon after a turn, Tactful may be about to continue it. */
const JUST_ENDED = 5 * SECOND;
const target = z.object({ agent: z.string() });

interface Done {
  conversation: string;
  /** What happens now, in words. */
  done: string;
}

function wayThere(conversation: Conversation): string {
  return jumpActions(conversation).length > 0 ? ` \`tactful jump ${nameOf(conversation)}\` shows its pane.` : "";
}

function arrivalAt(context: Context, conversation: Conversation): string {
  const { abilities } = conversation;
  const hold = holdOn(context, TELL);
  if (hold) return `does not have it yet. ${hold}`;
  if (waitsOf(conversation, context.now).some(isShownByHost)) {
    return `gets it once you have answered its dialog, which \`tactful answer\` shows.${wayThere(conversation)}`;
  }
  if (isBusy(conversation, context.now) && (abilities.wake || abilities.continue === "inline")) {
    return "gets it after its next tool call, or when its turn ends.";
  }
  const noWake = holdOnWake(context, conversation);
  if (noWake) return `does not have it yet. ${noWake}`;
  if (abilities.wake && !isRunning(conversation)) return "is being woken with it.";
  return `cannot be woken as it runs, and gets it with your next prompt at the latest.${wayThere(conversation)}`;
}

export const teamCommands = {
  agents: listAgents,
  "agents.tell": defineCommand({
    input: target.extend({ text: words(LONGEST_LETTER) }),
    openToAgents: "as themselves",
    closedToRules: true,
    run(context, { agent, text }, caller): Done {
      if (caller.is === "agent") {
        const leader = caller.conversation;
        if (!leader) throw new Refusal("Tactful cannot tell which agent's shell this comes from. Use the agent tool.");
        const other = followedBy(context, leader, agent);
        return { conversation: other.id, done: send(context, leader, other, text) };
      }
      requireRule(context, TELL, { at: context.now + LIFETIME - 1 });
      const other = findNamed(context.conversations(), agent);
      if (isStopping(other)) throw new Refusal(`${nameOf(other)} is being interrupted. Tell it once it has stopped.`);
      post(context, other, text);
      return { conversation: other.id, done: `${nameOf(other)} ${arrivalAt(context, other)}` };
    },
  }),
  "agents.interrupt": defineCommand({
    input: target,
    closedToRules: true,
    run(context, { agent }): Done & { ordered: boolean; note?: string } {
      const other = findNamed(context.conversations(), agent);
      const { id: conversation, abilities, turn, wokenAt, halted } = other;
      const name = nameOf(other);
      if (isRunning(other) && !abilities.interrupt) {
        throw new Refusal(`${name} cannot be interrupted from outside. Press Esc in its terminal.${wayThere(other)}`);
      }
      // A goal that a usage limit has paused goes on by itself.
      const goal = context.service("goals")?.of(conversation)?.state;
      const mayGoOn =
        wokenAt !== undefined ||
        goal === "active" ||
        goal === "paused" ||
        isWithin(turn?.endedAt, JUST_ENDED, context.now);
      if (!isRunning(other) && (halted || !mayGoOn)) {
        return { conversation, ordered: false, done: `${name} is not at work, so there is nothing to interrupt.` };
      }
      orderInterrupt(context, other);
      const note = awaitsPersonsWords(context, other) ? "What you told it earlier will arrive with that." : undefined;
      const done = `${name} is being interrupted, and then waits for your next prompt.${note ? ` ${note}` : ""}`;
      return { conversation, ordered: true, done, note };
    },
  }),
  "agents.jump": defineCommand({
    input: target,
    run(context, { agent }): Step {
      const other = findNamed(context.conversations(), agent);
      const [jump] = jumpActions(other);
      if (jump && "argv" in jump) return { argv: jump.argv };
      throw new Refusal(`${nameOf(other)} is in no tmux pane that Tactful knows of.`);
    },
  }),
};
