import * as z from "zod";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { validate } from "../../../core/validation.ts";
import { type Memory, memorise } from "./memory.ts";
import { readPrompt } from "./read.ts";
import { type Measurement, measure } from "./signals.ts";

const dialogueSchema = z.object({
  id: z.union([z.string(), z.number()], "Expected a string or a number."),
  repo: z.string().nullish(),
  turns: z.array(
    z.object({
      role: z
        .string()
        .toLowerCase()
        .pipe(z.enum(["user", "assistant"])),
      text: z.string(),
      shift: z.boolean().nullish(),
      borderline: z.boolean().nullish(),
      gap_s: z.number().nullish(),
    }),
  ),
});

export type Dialogue = z.output<typeof dialogueSchema>;

/** Reads JSON Lines. `source` names the file in errors. */
export function parseDialogues(text: string, source: string): Dialogue[] {
  return text.split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      return validate(dialogueSchema, JSON.parse(line.trim()));
    } catch (error) {
      throw new Refusal(`${source}:${index + 1}: ${messageOf(error)}`);
    }
  });
}

/** Measures the person's turns after their first or, with `allTurns`, every turn after the first. */
export function measureDialogue({ turns }: Dialogue, allTurns: boolean): (Measurement & { turn: number })[] {
  const first = allTurns ? 0 : turns.findIndex(({ role }) => role === "user");
  let memory: Memory = { recent: [], older: [] };
  return turns.flatMap(({ role, text, gap_s }, turn) => {
    const prompt = readPrompt(memory, { role, text, idleSeconds: gap_s ?? undefined });
    memory = memorise(memory, prompt.trace);
    return turn > first && (allTurns || role === "user") ? { ...measure(prompt), turn } : [];
  });
}

export interface Example extends Measurement {
  shift: boolean;
  repo: string | undefined;
  /** The dialogue's place in its file. */
  dialogue: number;
}

/** The labelled turns of one file. Borderline turns serve as context only. */
export function examplesOf(dialogues: Dialogue[], allTurns: boolean): Example[] {
  return dialogues.flatMap((dialogue, index) =>
    measureDialogue(dialogue, allTurns).flatMap(({ turn, ...measurement }) => {
      const { shift, borderline } = dialogue.turns[turn] ?? {};
      return borderline
        ? []
        : { ...measurement, shift: shift ?? false, repo: dialogue.repo ?? undefined, dialogue: index };
    }),
  );
}
