import { Refusal } from "../core/errors.ts";

/** The words of a message as one text. It refuses if an option, or a `--`, was taken out from between them. */
export function wholeText(words: string[], argv: string[] = process.argv): string {
  if (argv.join("\0").includes(words.join("\0"))) return words.join(" ");
  throw new Refusal("A word within your text was read as an option. Nothing was done: put the text in quotes.");
}
