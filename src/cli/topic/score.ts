import { printableJson } from "../../core/text.ts";
import { measureDialogue, SHIPPED_MODEL, score, train } from "../../features/topic/detector/index.ts";
import { print } from "../output.ts";
import { readDialogues, readLabelled, type TopicOptions } from "./files.ts";

export function printScores(file: string, options: TopicOptions): void {
  const model = options.train ? train([readLabelled(options.train, options).examples]) : SHIPPED_MODEL;
  for (const dialogue of readDialogues(file)) {
    for (const measurement of measureDialogue(dialogue, options.allTurns ?? false)) {
      const { turn, cue, guard } = measurement;
      print(printableJson({ id: dialogue.id, turn, ...score(model, measurement), cue, guard }));
    }
  }
}
