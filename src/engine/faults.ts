import { digest } from "../core/digest.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import { Unsaved } from "../store/connection.ts";
import type { Base } from "./base.ts";
import { problemFound } from "./own-rules.ts";

/** Runs a feature's code on behalf of something that must go on if that fails. The person hears of each fault once. */
export function contained<Result>(base: Base, feature: string, part: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    // The disk's fault is not the feature's, and has undone the caller's writes too.
    if (error instanceof Unsaved) throw error;
    const text = `The ${feature} feature failed in ${part}: ${messageOf(error)}`;
    base.log(text);
    // A refusal is a state that the feature knows of, and reports itself.
    if (error instanceof Refusal) return undefined;
    const problem = { ...problemFound(`fault:${feature}`, text), id: `fault:${digest(text)}` };
    const tell = (): boolean => base.write((unit) => unit.emit(problem));
    // Later, so that it is no part of a write that may yet be undone.
    base.work.add(Promise.resolve().then(tell));
    return undefined;
  }
}
