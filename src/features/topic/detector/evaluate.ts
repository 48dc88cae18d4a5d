import type { Example } from "./dialogues.ts";
import type { Prediction } from "./metrics.ts";
import { type Model, score } from "./model.ts";
import { canTrain, train } from "./train.ts";

const DIALOGUE_FOLDS = 5;

export function predict(model: Model, examples: Example[]): Prediction[] {
  return examples.map((example) => ({ confidence: score(model, example).confidence, shift: example.shift }));
}

export interface OutOfFold {
  heldOut: "repository" | "dialogue";
  folds: number;
  predictions: Prediction[];
}

/** Scores each fold with weights fitted on the others. Undefined if some fold leaves too little to learn from. */
function byFolds(sets: Example[][], heldOut: OutOfFold["heldOut"]): (OutOfFold | undefined)[] {
  const foldOf = (example: Example): unknown =>
    heldOut === "repository" ? example.repo : example.dialogue % DIALOGUE_FOLDS;
  const folds = new Set(sets.flat().map(foldOf));
  const results = sets.map((): OutOfFold => ({ heldOut, folds: folds.size, predictions: [] }));
  for (const fold of folds) {
    const others = sets.map((set) => set.filter((example) => foldOf(example) !== fold));
    if (!canTrain(others)) return sets.map(() => undefined);
    const model = train(others);
    results.forEach((result, index) => {
      const own = sets[index]?.filter((example) => foldOf(example) === fold) ?? [];
      result.predictions = result.predictions.concat(predict(model, own));
    });
  }
  return results;
}

/**
 * One result for each set. Sets that name their repositories are fitted together, leaving one repository out of all
 * of them at a time, since they may share text. Any other set is split by dialogue and fitted alone.
 */
export function crossValidate(sets: Example[][]): (OutOfFold | undefined)[] {
  const named = sets.filter((set) => set.every(({ repo }) => repo !== undefined));
  const pooled = new Set(named.flat().map(({ repo }) => repo)).size > 1 ? named : [];
  const results = byFolds(pooled, "repository");
  return sets.map((set) => (pooled.includes(set) ? results[pooled.indexOf(set)] : byFolds([set], "dialogue")[0]));
}
