import { type Context, createContext, Script } from "node:vm";

const LONGEST_MATCH = 100;

let sandbox: { script: Script; context: Context } | undefined;

/** A user's pattern can backtrack for ever. This throws when its time is up, so that the daemon does not hang. */
export function matchesInTime(pattern: RegExp, text: string): boolean {
  sandbox ??= { script: new Script("pattern.test(text)"), context: createContext() };
  const { script, context } = sandbox;
  try {
    return script.runInContext(Object.assign(context, { pattern, text }), { timeout: LONGEST_MATCH });
  } catch {
    throw new Error(`the pattern ${pattern} timed out after ${LONGEST_MATCH} ms`);
  } finally {
    context.text = undefined;
  }
}
