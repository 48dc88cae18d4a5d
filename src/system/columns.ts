import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

/** Latin letters and what Tactful draws with. The Unicode tables that the rest need take longer to load than a command. */
const ONE_COLUMN_EACH = /^[ -~¡-¬°-ſ–—…›─-▩►○●✓]*$/;

/** How many columns of a terminal the text takes. */
export function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text);
  return ONE_COLUMN_EACH.test(bare) ? bare.length : stringWidth(text);
}

/** The text as lines of at most this many columns. A longer word is cut. */
export function wrapped(text: string, columns: number): string[] {
  const fits = text.length <= columns && ONE_COLUMN_EACH.test(text);
  return fits ? [text.trim()] : wrapAnsi(text, columns, { hard: true }).split("\n");
}
