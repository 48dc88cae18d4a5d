import * as z from "zod";

/** A tool's or a command's free text. */
export function words(longest: number): z.ZodString {
  return z.string().trim().min(1, "Expected some text.").max(longest, `Shorten it to ${longest} characters.`);
}
