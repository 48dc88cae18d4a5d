import { type Measurement, type Part, SIGNALS } from "./signals.ts";

export interface Thresholds {
  suggest: number;
  auto: number;
}

export const DEFAULT_THRESHOLDS: Thresholds = { suggest: 0.4, auto: 0.75 };

const OUTRIGHT_FLOOR = 0.95;
const SUGGESTED_FLOOR = 0.45;
// Below the suggest and the auto threshold, also once a long conversation has lowered them.
const DEPENDENT_CEILING = 0.3;
const UNSURE_CEILING = 0.65;

/** A logistic regression, scaled so that the default thresholds give set rates of false alarms. */
export interface Model {
  /** By signal: its mean in the training data, and what one unit above that adds to the log-odds. */
  signals: Record<string, { mean: number; weight: number }>;
  bias: number;
  /** Whether jumps get a floor and brief follow-ups a ceiling. Off where ordinary turns often jump, as in small talk. */
  usesLimits: boolean;
}

export interface Score {
  confidence: number;
  /** Each from 0 to 1, where 0.5 is an average prompt and more speaks for a shift. */
  parts: Record<Part, number>;
}

export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

export function contributions({ signals }: Pick<Model, "signals">, { values }: Measurement): Record<Part, number> {
  const sums = { lexical: 0, semantic: 0, structural: 0 };
  SIGNALS.forEach(({ name, part }, index) => {
    const learned = signals[name];
    if (learned) sums[part] += learned.weight * ((values[index] ?? 0) - learned.mean);
  });
  return sums;
}

/** The range that the fixed rules leave to the learned score. */
export function bounds({ cue, guard, jump, dependent, related }: Measurement, usesLimits: boolean): [number, number] {
  if (guard) return [0, 0];
  if (cue === "outright") return [OUTRIGHT_FLOOR, 1];
  if (cue === "aside") return [SUGGESTED_FLOOR, UNSURE_CEILING];
  if (!usesLimits) return [0, 1];
  if (dependent) return [0, DEPENDENT_CEILING];
  return [jump ? SUGGESTED_FLOOR : 0, related ? UNSURE_CEILING : 1];
}

/** `given` is what circumstances that the model has not learned add to the log-odds. */
export function score(model: Model, measurement: Measurement, given = 0): Score {
  const { lexical, semantic, structural: learned } = contributions(model, measurement);
  const structural = learned + given;
  const [floor, ceiling] = bounds(measurement, model.usesLimits);
  return {
    confidence: Math.min(ceiling, Math.max(floor, sigmoid(model.bias + lexical + semantic + structural))),
    parts: {
      lexical: sigmoid(lexical),
      semantic: sigmoid(semantic),
      structural: measurement.cue === "outright" ? 1 : sigmoid(structural),
    },
  };
}
