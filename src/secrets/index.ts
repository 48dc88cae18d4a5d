import { findInCommands } from "./commands.ts";
import { findByName } from "./named.ts";
import { findInProse } from "./prose.ts";
import { findByShape } from "./shapes.ts";
import { MASK } from "./span.ts";

export { looksLikePassword } from "./shapes.ts";
export { MASK };

const FINDERS = [findByShape, findByName, findInCommands, findInProse];

/**
 * Replaces whatever may be a secret with `[secret]`, and so too the `known` ones. In doubt it masks, but leaves
 * commands, paths and commit ids readable. Mask a text before cutting it, as a cut can part a secret from its name.
 * Time grows in step with the length.
 */
export function maskSecrets(text: string, known: readonly string[] = []): string {
  const rest = known.filter(Boolean).reduce((left, secret) => left.replaceAll(secret, MASK), text);
  const spans = FINDERS.flatMap((find) => find(rest)).sort(([a], [b]) => a - b);
  let masked = "";
  let end = -1;
  for (const [from, to] of spans) {
    if (from > end) masked += rest.slice(Math.max(0, end), from) + MASK;
    end = Math.max(end, to);
  }
  return masked + rest.slice(Math.max(0, end));
}
