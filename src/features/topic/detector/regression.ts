import { sigmoid } from "./model.ts";

const SWEEPS = 80;

export interface Column {
  values: number[];
  /** The strength of the pull toward zero (an L2 penalty). */
  penalty: number;
}

/** Fits a logistic regression by Newton steps on one coefficient at a time. It is deterministic. */
export function fitLogistic(columns: Column[], labels: boolean[]): number[] {
  const weights = columns.map(() => 0);
  const logOdds = new Float64Array(labels.length);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    columns.forEach(({ values, penalty }, index) => {
      const weight = weights[index] ?? 0;
      let gradient = penalty * weight;
      let curvature = penalty;
      for (let row = 0; row < labels.length; row++) {
        const value = values[row] ?? 0;
        const predicted = sigmoid(logOdds[row] ?? 0);
        gradient += (predicted - (labels[row] ? 1 : 0)) * value;
        curvature += predicted * (1 - predicted) * value * value;
      }
      // Far from the optimum, a full Newton step can overshoot.
      const step = Math.max(-1, Math.min(1, -gradient / curvature));
      weights[index] = weight + step;
      for (let row = 0; row < labels.length; row++) logOdds[row] = (logOdds[row] ?? 0) + step * (values[row] ?? 0);
    });
  }
  return weights;
}
