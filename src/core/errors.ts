import { distance } from "fastest-levenshtein";

/** A request that cannot be met as given. Its message is shown as it is, to a person or a model, with no stack. */
export class Refusal extends Error {
  override name = "Refusal";
}

/** A check ended without a verdict, through no fault of its rule. Nothing is cleared, and it runs again when next due. */
export class Stopped extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Names a mistyped word, and the valid one that was meant if any is likely. */
export function unknownWord(kind: string, word: string, valid: readonly string[]): string {
  const meant = likeliest(word, valid);
  return `Unknown ${kind} "${word}".${meant === undefined ? "" : ` Did you mean "${meant}"?`}`;
}

function likeliest(word: string, valid: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s._-]+/g, " ");
  const typed = plain(word).trim();
  const haveParts = (name: string, matches: (typedPart: string, part: string) => boolean): boolean =>
    typed.split(" ").every((typedPart) => name.split(" ").some((part) => matches(typedPart, part)));
  const likenesses: ((name: string) => boolean)[] = [
    (name) => name.startsWith(typed),
    (name) => haveParts(name, (typedPart, part) => part.startsWith(typedPart)),
    (name) => isSlip(typed, name),
    (name) => typed.length > 3 && name.includes(typed),
    (name) => haveParts(name, isSlip),
  ];
  if (typed.length < 2) return undefined;
  const nearestFirst = valid.toSorted((a, b) => distance(typed, plain(a)) - distance(typed, plain(b)));
  return likenesses.flatMap((isLike) => nearestFirst.filter((name) => isLike(plain(name))))[0];
}

/** One wrong letter in four, or two that have changed places. */
export function isSlip(typed: string, meant: string): boolean {
  const letters = (text: string): string => [...text].sort().join("");
  const edits = distance(typed, meant);
  return edits <= Math.max(1, meant.length / 4) || (edits === 2 && letters(typed) === letters(meant));
}
