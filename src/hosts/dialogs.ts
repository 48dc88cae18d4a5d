import type { DialogQuestion } from "../core/wait.ts";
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
