import { DEFAULT_THRESHOLDS } from "./model.ts";

export interface Prediction {
  confidence: number;
  shift: boolean;
}

interface Rates {
  threshold: number;
  recall: number;
  precision: number;
  /** The share of the other turns that are flagged. */
  falseAlarms: number;
  f1: number;
}

export interface Figures {
  suggest: Rates;
  auto: Rates;
  /** At the threshold that suits these very turns best, which flatters a little. */
  best: Rates;
  averagePrecision: number;
}

const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

export function figuresOf(predictions: Prediction[]): Figures {
  const shifts = predictions.filter(({ shift }) => shift).length;
  const rates = (threshold: number, hits: number, flagged: number): Rates => ({
    threshold,
    recall: ratio(hits, shifts),
    precision: ratio(hits, flagged),
    falseAlarms: ratio(flagged - hits, predictions.length - shifts),
    f1: ratio(2 * hits, flagged + shifts),
  });
  const at = (threshold: number): Rates => {
    const flagged = predictions.filter(({ confidence }) => confidence >= threshold);
    return rates(threshold, flagged.filter(({ shift }) => shift).length, flagged.length);
  };

  const ranked = predictions.toSorted((a, b) => b.confidence - a.confidence);
  let best = rates(1, 0, 0);
  let previous = best;
  let averagePrecision = 0;
  let hits = 0;
  ranked.forEach(({ confidence, shift }, index) => {
    if (shift) hits++;
    // No threshold can separate equal scores.
    if (ranked[index + 1]?.confidence === confidence) return;
    const current = rates(confidence, hits, index + 1);
    averagePrecision += (current.recall - previous.recall) * current.precision;
    if (current.f1 > best.f1) best = current;
    previous = current;
  });
  return { suggest: at(DEFAULT_THRESHOLDS.suggest), auto: at(DEFAULT_THRESHOLDS.auto), best, averagePrecision };
}
