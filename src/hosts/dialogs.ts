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
  const named = (word: string) => options.find(({ label }) => label.toLowerCase() === word.toLowerCase());
  const labelOf = (word: string): string | undefined => {
    const [byName, byPlace] = [named(word), options[Number(word.replace(/^#(?=\d+$)/, "")) - 1]];
    // Among the options 2, 4 and 8, "2" could be the first or the second.
    if (byName && byPlace && byName !== byPlace && !word.startsWith("#")) {
      const place = options.indexOf(byName) + 1;
      throw new Error(
        `${word} is a place in the list and a name, so say "#${place}" for ${word}, or "#${word}" for ${byPlace.label}`,
      );
    }
    return (word.startsWith("#") ? (byPlace ?? byName) : (byName ?? byPlace))?.label;
  };
  const items = named(words) ? [words] : words.split(/^[\d\s,]+$/.test(words) ? /[\s,]+/ : /\s*,\s*/).filter(Boolean);
  const labels = items.flatMap((item) => labelOf(item) ?? []);
  if (labels.length === 0 || labels.length < items.length) return [words];
  if (labels.length > 1 && !multiple) throw new Error("only one option may be chosen");
  return [...new Set(labels)];
}
