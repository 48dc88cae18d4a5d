import type { Signal } from "../../core/agent.ts";
import type { Answer } from "../../core/wait.ts";
import { choicesIn, DENIED, isAllowed } from "../dialogs.ts";
import { fields } from "../fields.ts";
import type { Decision } from "./mod-api.ts";

type Request = Extract<Signal, { type: "permission" | "dialog" }>;

/** Approving a plan also picks a mode to go on in, which only the terminal offers. */
export function takesDecision(signal: Signal | undefined): signal is Request {
  return signal?.type === "permission" || (signal?.type === "dialog" && signal.tool === "AskUserQuestion");
}

/** It never updates the permissions, so it holds for this call alone. */
export function decisionOf({ input, questions }: Request, answer: Answer): Decision {
  if (!questions) return isAllowed(answer) ? { behavior: "allow" } : { behavior: "deny", message: DENIED };
  const choices = choicesIn(answer, questions);
  const answers = Object.fromEntries(questions.map(({ text }, index) => [text, choices[index]?.join(", ")]));
  return { behavior: "allow", updatedInput: { ...fields(input), answers } };
}
