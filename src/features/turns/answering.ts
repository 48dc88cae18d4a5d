import { nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import type { Action } from "../../core/finding.ts";
import type { HandlerCall, HandlerResult, RuleContext } from "../../core/rule.ts";
import type { Answer, DialogQuestion } from "../../core/wait.ts";
import type { OpenWait } from "./contracts.ts";

/** As many as a notice on a phone has buttons. More options are chosen by typing their number. */
const MOST_CHOICES = 3;
const LONGEST_ANSWER = 7000;

/** The ways to answer a host's own request from its inbox entry. Each is bound to that one wait. */
export function answerActions(
  { id: wait, kind, answerable, cut, masked }: OpenWait,
  questions: DialogQuestion[] = [],
): Action[] {
  if (!answerable) return [];
  const giving = (answer?: Answer) => ({ handler: "answer", args: { wait, answer } });
  const ifWhole = cut === false ? "if-whole" : undefined;
  if (kind === "permission") {
    const label = ifWhole && !masked ? "Allow" : "Allow, though not all of it is shown";
    return [
      { id: "allow", label, afar: ifWhole, ...giving({ allow: true }) },
      { id: "deny", label: "Deny", afar: "always", ...giving({ allow: false }) },
    ];
  }
  const [{ options = [], multiple } = {} as DialogQuestion, second] = questions;
  const choices = second || multiple || options.length > MOST_CHOICES ? [] : options.map((_, index) => index + 1);
  const asks = second ? "Your answers, with | between them:" : "An option's number, or your own words:";
  return [
    { id: "answer", label: "Answer", asks, afar: "always", ...giving() },
    ...choices.map((n): Action => ({ id: `${n}`, label: `Option ${n}`, afar: ifWhole, ...giving({ words: `#${n}` }) })),
  ];
}

export async function giveAnswer(
  context: RuleContext<string>,
  { args, input = "" }: HandlerCall,
): Promise<HandlerResult> {
  const { conversation, answerHost } = context;
  const { wait, answer = { words: input.trim() } } = args as { wait: string; answer?: Answer };
  const request = conversation?.waits?.find(({ id }) => id === wait)?.request;
  if (!conversation || !request || !answerHost) throw new Refusal("That request is no longer open.");
  if (input.length > LONGEST_ANSWER) throw new Refusal(`An answer holds up to ${LONGEST_ANSWER} characters.`);
  const name = nameOf(conversation);
  await answerHost(conversation, request, answer);
  if ("words" in answer) return { done: `${name} has your answer.` };
  return { done: answer.allow ? `${name} may make this one call.` : `${name} was denied this call.` };
}
