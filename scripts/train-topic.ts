// Retrains the shipped topic weights: npx jiti scripts/train-topic.ts <folder with coding-*.jsonl>
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../src/core/errors.ts";
import { examplesOf, parseDialogues, train } from "../src/features/topic/detector/index.ts";

const WEIGHTS = new URL("../src/features/topic/detector/weights.json", import.meta.url);

function retrain(folder: string | undefined): string {
  if (folder === undefined) throw new Error("Usage: npx jiti scripts/train-topic.ts <data folder>");
  const files = readdirSync(folder)
    .filter((name) => /^coding-.*\.jsonl$/.test(name))
    .sort();
  if (files.length === 0) throw new Error(`${folder} has no file named coding-*.jsonl.`);
  const sets = files.map((name) => examplesOf(parseDialogues(readFileSync(join(folder, name), "utf8"), name), false));
  writeFileSync(WEIGHTS, `${JSON.stringify(train(sets), null, 2)}\n`);
  return `Fitted on ${sets.flat().length} turns of ${files.join(", ")}.`;
}

try {
  console.log(retrain(process.argv[2]));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
