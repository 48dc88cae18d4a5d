import { readFileSync } from "node:fs";
import { messageOf, Refusal } from "../../core/errors.ts";
import { type Dialogue, type Example, examplesOf, parseDialogues } from "../../features/topic/detector/index.ts";
import type { JsonOption } from "../output.ts";

export interface TopicOptions extends JsonOption {
  allTurns?: boolean;
  train?: string;
}

export function readDialogues(file: string): Dialogue[] {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw new Refusal(`Cannot read ${file}: ${messageOf(error)}`);
  }
  if (text.trim() === "") throw new Refusal(`${file} is empty.`);
  return parseDialogues(text, file);
}

export interface LabelledFile {
  file: string;
  dialogues: Dialogue[];
  allTurns: boolean;
  examples: Example[];
}

/** A file that marks shifts on the turns of both roles is judged on both. */
export function readLabelled(file: string, options: TopicOptions): LabelledFile {
  const dialogues = readDialogues(file);
  const turns = dialogues.flatMap((dialogue) => dialogue.turns);
  if (!turns.some(({ shift }) => typeof shift === "boolean"))
    throw new Refusal(`No turn in ${file} has a "shift" label.`);
  const allTurns = options.allTurns ?? turns.some(({ role, shift }) => shift && role === "assistant");
  return { file, dialogues, allTurns, examples: examplesOf(dialogues, allTurns) };
}
