import type { Command } from "commander";
import { JSON_OPTION } from "../output.ts";
import type { TopicOptions } from "../topic/files.ts";

const ALL_TURNS = ["--all-turns", "judge the turns of both roles"] as const;
const TRAIN = ["--train <file>", "use weights fitted on this file instead of the shipped ones"] as const;

export function registerTopic(program: Command): void {
  const topic = program.command("topic").description("run the topic-shift detector on recorded dialogues");

  topic
    .command("score <dialogues.jsonl>")
    .description("print a JSON line with the confidence for each user turn after the first")
    .option(...ALL_TURNS)
    .option(...TRAIN)
    .option(JSON_OPTION[0], "print JSON lines, as it always does")
    .action(async (file: string, options: TopicOptions) =>
      (await import("../topic/score.ts")).printScores(file, options),
    );

  topic
    .command("eval <files...>")
    .description("measure the detector against labelled dialogues")
    .option(...ALL_TURNS)
    .option(...TRAIN)
    .option(...JSON_OPTION)
    .action(async (files: string[], options: TopicOptions) =>
      (await import("../topic/eval.ts")).printEvaluation(files, options),
    );
}
