import { closest } from "fastest-levenshtein";

/** A request that cannot be met as given. Its message is shown as it is, to a person or a model, with no stack. */
export class Refusal extends Error {
  override name = "Refusal";
}

/** A check ended without a verdict, through no fault of its rule. Nothing is cleared, and it runs again when next due. */
export class Stopped extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Names a mistyped word and the nearest valid one. */
export function unknownWord(kind: string, word: string, valid: readonly string[]): string {
  const hint = valid.length > 0 ? ` Did you mean "${closest(word.toLowerCase(), valid)}"?` : "";
  return `Unknown ${kind} "${word}".${hint}`;
}
