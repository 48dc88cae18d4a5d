// A rule's `if` and `unless` as a pure predicate. It runs inside hosts too, so it uses no Node API.

export { ALWAYS, BadCondition, type Condition, compileCondition, type Judgement } from "./condition.ts";
export { type Facts, factsOf } from "./facts.ts";
export type { Surroundings } from "./paths.ts";
export type { Libraries } from "./patterns.ts";
export { fillIn } from "./placeholders.ts";
export { Sieve } from "./sieve.ts";
