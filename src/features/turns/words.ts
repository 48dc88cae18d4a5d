import { z } from "zod";

/** A tool's or a command's free text. */
export function words(longest: number): z.ZodString {
  return z.string().trim().min(1, "Expected some text.").max(longest, `Shorten it to ${longest} characters.`);
}

/** Models often fill the fields that they mean to leave out with null or an empty string. */
export function omissible<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional()).optional();
}
