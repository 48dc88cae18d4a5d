import { Refusal } from "../../../core/errors.ts";
import type { Example } from "./dialogues.ts";
import { bounds, contributions, DEFAULT_THRESHOLDS, type Model, type Thresholds } from "./model.ts";
import { type Column, fitLogistic } from "./regression.ts";
import { SIGNALS } from "./signals.ts";

const PENALTY = 30;
const FEWEST_OF_EACH = 10;

/** The share of ordinary turns that may reach each default threshold, with room for projects unlike the data. */
const FALSE_ALARMS: Thresholds = { suggest: 0.08, auto: 0.003 };

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const logit = (probability: number): number => Math.log(probability / (1 - probability));
const rounded = (value: number): number => Number(value.toFixed(4));

/** Guarded turns never reach the regression, so they teach it nothing. */
const learnable = (sets: Example[][]): Example[][] => sets.map((set) => set.filter(({ guard }) => !guard));

export function canTrain(sets: Example[][]): boolean {
  const examples = learnable(sets).flat();
  const shifts = examples.filter(({ shift }) => shift).length;
  return Math.min(shifts, examples.length - shifts) >= FEWEST_OF_EACH;
}

function fitSignals(sets: Example[][]): Model["signals"] {
  const examples = sets.flat();
  const scaled = SIGNALS.map(({ name }, index) => {
    const raw = examples.map(({ values }) => values[index] ?? 0);
    const centre = mean(raw);
    // The floor keeps a signal that almost never fires from getting a huge weight.
    const spread = Math.max(0.3, Math.sqrt(mean(raw.map((value) => (value - centre) ** 2))));
    return { name, centre, spread, values: raw.map((value) => (value - centre) / spread), penalty: PENALTY };
  });
  // Sets differ in how common shifts are. An intercept for each keeps the signals from learning to tell sets apart.
  const intercepts: Column[] = sets.map((own) => ({
    values: sets.flatMap((set) => set.map(() => (set === own ? 1 : 0))),
    penalty: 0.1,
  }));
  const weights = fitLogistic(
    [...intercepts, ...scaled],
    examples.map(({ shift }) => shift),
  ).slice(sets.length);
  return Object.fromEntries(
    scaled.map(({ name, centre, spread }, index) => [name, { mean: centre, weight: (weights[index] ?? 0) / spread }]),
  );
}

/** The raw score above which `rate` of the ordinary turns raise an alarm, counting those that the rules decide. */
function cutOff(model: Omit<Model, "bias">, ordinary: Example[], level: keyof Thresholds): number {
  const threshold = DEFAULT_THRESHOLDS[level];
  const open: number[] = [];
  let allowed = FALSE_ALARMS[level] * ordinary.length;
  for (const example of ordinary) {
    const [floor, ceiling] = bounds(example, model.usesLimits);
    const { lexical, semantic, structural } = contributions(model, example);
    if (floor >= threshold) allowed--;
    else if (ceiling >= threshold) open.push(lexical + semantic + structural);
  }
  return open.sort((a, b) => b - a)[Math.max(0, Math.min(open.length - 1, Math.floor(allowed)))] ?? 0;
}

/** Learns a model from labelled turns. Give each file's turns as a set of their own. */
export function train(sets: Example[][]): Model {
  if (!canTrain(sets)) throw new Refusal(`Training needs at least ${FEWEST_OF_EACH} shifts and as many other turns.`);
  const signals = fitSignals(learnable(sets));
  const ordinary = sets.flat().filter(({ shift }) => !shift);
  const usesLimits = mean(ordinary.map(({ jump, guard }) => Number(jump && !guard))) < FALSE_ALARMS.suggest;
  const suggest = cutOff({ signals, usesLimits }, ordinary, "suggest");
  const auto = cutOff({ signals, usesLimits }, ordinary, "auto");
  const slope = (logit(DEFAULT_THRESHOLDS.auto) - logit(DEFAULT_THRESHOLDS.suggest)) / Math.max(0.5, auto - suggest);
  const scaled = Object.entries(signals).map(([name, { mean, weight }]) => [
    name,
    { mean: rounded(mean), weight: rounded(weight * slope) },
  ]);
  return {
    bias: rounded(logit(DEFAULT_THRESHOLDS.suggest) - slope * suggest),
    usesLimits,
    signals: Object.fromEntries(scaled),
  };
}
