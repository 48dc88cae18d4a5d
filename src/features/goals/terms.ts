import * as z from "zod";
import { DAY, MINUTE } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { MOST_TRIES } from "../../core/grant.ts";
import { duration } from "../../core/settings.ts";
import type { Terms } from "./goal.ts";

const DEFAULTS = { tries: 5, span: 120 * MINUTE, timeout: 10 * MINUTE };
const LONGEST_TEXT = 4000;
const A_COUNT = `Expected a count from 1 to ${MOST_TRIES}.`;

/** As the person writes them, so each may be text. */
export const allowanceSchema = z.object({
  tries: z.coerce.number<string | number>(A_COUNT).int(A_COUNT).min(1, A_COUNT).max(MOST_TRIES, A_COUNT).optional(),
  for: duration.refine((span) => span > 0 && span <= 7 * DAY, 'Expected up to "7d".').optional(),
});

const words = z.string().trim().max(LONGEST_TEXT, `Expected up to ${LONGEST_TEXT} characters.`);

export const termsSchema = allowanceSchema.extend({
  text: words.optional(),
  until: words.min(1, 'Expected a command, such as "npm test".').optional(),
  todos: z.boolean().optional(),
  checks: z.boolean().optional(),
  timeout: duration.refine((span) => span > 0 && span <= 50 * MINUTE, 'Expected up to "50m".').optional(),
});

export function allowanceOf(
  given: z.output<typeof allowanceSchema>,
  usual: Terms["allowance"] = DEFAULTS,
): Terms["allowance"] {
  return { tries: given.tries ?? usual.tries, span: given.for ?? usual.span };
}

export function termsOf(given: z.output<typeof termsSchema>): Terms {
  const { text, until, todos, checks, timeout = DEFAULTS.timeout } = given;
  if (!until && !todos && !checks)
    throw new Refusal('Say when the job is done: with --until "npm test", --todos or --checks.');
  return { text: text || undefined, until, todos, checks, timeout, allowance: allowanceOf(given) };
}
