import type { Answer } from "../../core/wait.ts";
import { ANSWERED_ALREADY } from "../answering.ts";
import { choicesIn, DENIED, isAllowed, questionsIn } from "../dialogs.ts";
import type { Fields } from "../fields.ts";
import type { PluginInput } from "./api.ts";

/** Answers what `permission.asked` or `question.asked` asked. The plugins' client has no method for either route. */
export async function replyTo({ client }: PluginInput, { id, questions }: Fields, answer: Answer): Promise<void> {
  const url = `/${questions ? "question" : "permission"}/${encodeURIComponent(String(id))}/reply`;
  const body = questions ? { answers: choicesIn(answer, questionsIn(questions)) } : verdictOf(answer);
  const { response } = await client._client.post({ url, body, headers: { "Content-Type": "application/json" } });
  if (!response.ok) throw new Error(response.status === 404 ? ANSWERED_ALREADY : `OpenCode said ${response.status}`);
}

/** A refusal without words would end the turn. */
function verdictOf(answer: Answer): object {
  return isAllowed(answer) ? { reply: "once" } : { reply: "reject", message: DENIED };
}
