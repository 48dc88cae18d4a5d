import { basename } from "node:path";
import { plural } from "../../core/text.ts";
import {
  crossValidate,
  DEFAULT_THRESHOLDS,
  type Figures,
  figuresOf,
  predict,
  SHIPPED_MODEL,
  train,
} from "../../features/topic/detector/index.ts";
import { paint, show } from "../output.ts";
import { table } from "../table.ts";
import { type LabelledFile, readLabelled, type TopicOptions } from "./files.ts";

interface Result extends Figures {
  weights: "out-of-fold" | "shipped" | "retrained";
  /** How the weights relate to the turns that they scored. */
  method: string;
}

interface Report {
  file: string;
  allTurns: boolean;
  turns: number;
  shifts: number;
  results: Result[];
}

function crossValidated(files: LabelledFile[]): Result[][] {
  const outOfFold = crossValidate(files.map(({ examples }) => examples));
  return files.map(({ examples }, index) => {
    const folded = outOfFold[index];
    const shipped: Result = {
      weights: "shipped",
      method: "the weights that Tactful uses; a fair test only of data that they were not fitted on",
      ...figuresOf(predict(SHIPPED_MODEL, examples)),
    };
    if (!folded) return [shipped];
    const method = `refitted ${folded.folds} times on the data given, split by ${folded.heldOut}; no turn is scored by weights that saw it`;
    return [{ weights: "out-of-fold", method, ...figuresOf(folded.predictions) }, shipped];
  });
}

function retrained(files: LabelledFile[], training: LabelledFile): Result[][] {
  const model = train([training.examples]);
  const seen = new Set(training.dialogues.map(({ turns }) => JSON.stringify(turns)));
  return files.map(({ examples, dialogues }) => {
    const repeats = dialogues.filter(({ turns }) => seen.has(JSON.stringify(turns))).length;
    const overlap = repeats > 0 ? `${repeats} of these dialogues, so the figures flatter` : "none of these dialogues";
    const method = `fitted on ${basename(training.file)}, which holds ${overlap}`;
    return [{ weights: "retrained", method, ...figuresOf(predict(model, examples)) }];
  });
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function render({ file, allTurns, turns, shifts, results }: Report): string[] {
  const { suggest, auto } = DEFAULT_THRESHOLDS;
  const at = [suggest, auto].flatMap((threshold) => [`recall at ${threshold.toFixed(2)}`, "false alarms"]);
  const rows = results.map((result) => [
    result.weights,
    ...[result.suggest, result.auto].flatMap(({ recall, falseAlarms }) => [recall.toFixed(2), percent(falseAlarms)]),
    result.best.f1.toFixed(3),
    result.averagePrecision.toFixed(3),
  ]);
  const notes = results.map(({ weights, method }) => `${weights}: ${method}`);
  if (results[0]?.weights === "shipped") notes.push("out-of-fold: too few shifts to refit");
  return [
    `${paint("bold", basename(file))}: ${plural(turns, allTurns ? "turn" : "user turn")}, ${plural(shifts, "shift")}`,
    ...table([["weights", ...at, "best F1", "AP"], ...rows]),
    ...notes.map((note) => paint("dim", note)),
    "",
  ];
}

export function printEvaluation(paths: string[], options: TopicOptions): void {
  const files = paths.map((path) => readLabelled(path, options));
  const results = options.train ? retrained(files, readLabelled(options.train, options)) : crossValidated(files);
  const reports = files.map(({ file, allTurns, examples }, index): Report => {
    const shifts = examples.filter(({ shift }) => shift).length;
    return { file, allTurns, turns: examples.length, shifts, results: results[index] ?? [] };
  });
  show(options, reports, () => reports.flatMap(render).slice(0, -1));
}
