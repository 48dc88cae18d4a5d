import type { Answer, DialogQuestion } from "../core/wait.ts";
import { fields, list, text } from "./fields.ts";

/** The `questions` of a host's question tool, which have nearly the same shape in all of them. */
export function questionsIn(questions: unknown): DialogQuestion[] {
  return list(questions).map(({ question, header, options, multiSelect, multiple }) => ({
    text: text(question) ?? text(header) ?? "",
    options: (Array.isArray(options) ? options : []).map((option) => ({
      label: text(option) ?? text(fields(option).label) ?? "",
      description: text(fields(option).description),
    })),
    multiple: (multiSelect ?? multiple) === true,
  }));
}

export function planApproval(plan: unknown): DialogQuestion[] {
  return [{ text: ["Do you approve its plan?", text(plan)].filter(Boolean).join("\n") }];
}

/** What the model reads of a call that was denied from elsewhere. */
export const DENIED = "The user denied this call. Do not try it again or work around that.";

export function isAllowed(answer: Answer): boolean {
  if ("allow" in answer) return answer.allow;
  throw new Error("it asks for permission, so allow or deny it");
}

/** For each question, the labels that the person chose by number or name, or else their own words. */
export function choicesIn(answer: Answer, questions: DialogQuestion[]): string[][] {
  if (!("words" in answer)) throw new Error("it asks a question, which takes words");
  const parts = questions.length === 1 ? [answer.words] : answer.words.split(/[|\n]/).filter((part) => part.trim());
  if (parts.length !== questions.length)
    throw new Error(`it asks ${questions.length} questions, so give as many answers with | between them`);
  return questions.map((question, index) => choiceIn(parts[index]?.trim() ?? "", question));
}

function choiceIn(words: string, { options = [], multiple }: DialogQuestion): string[] {
  // A label wins over a place in the list: among the options 2, 4 and 8, "2" is the first.
  const named = (word: string) => options.find(({ label }) => label.toLowerCase() === word.toLowerCase());
  const labelOf = (word: string) =>
    (/^#\d+$/.test(word) ? options[Number(word.slice(1)) - 1] : (named(word) ?? options[Number(word) - 1]))?.label;
  const items = named(words) ? [words] : words.split(/^[\d\s,]+$/.test(words) ? /[\s,]+/ : /\s*,\s*/).filter(Boolean);
  const labels = items.flatMap((item) => labelOf(item) ?? []);
  if (labels.length === 0 || labels.length < items.length) return [words];
  if (labels.length > 1 && !multiple) throw new Error("only one option may be chosen");
  return [...new Set(labels)];
}
