// Controls, line separators and the bidirectional overrides that can reorder what a terminal shows.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text that is safe to show on one line of a terminal, a menu or a notification. */
export function printable(text: string): string {
  return text.replace(/\r?\n|\t/g, " ").replace(UNPRINTABLE, escaped);
}

/** As `printable`, with line breaks kept. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join("\n");
}

/** JSON that parses to the same value and holds no raw control character. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(UNPRINTABLE, (found) => (found === "\n" ? found : escaped(found)));
}

/** At most `length` code units, ending in an ellipsis when cut. Never splits a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function withoutFencedCode(markdown: string): string {
  return markdown.replace(/```[\s\S]*?```/g, "");
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** A rough count that needs no tokenizer: four ASCII characters, or one of any other, to a token. */
export function estimateTokens(text: string): number {
  let quarters = 0;
  for (let index = 0; index < text.length; index++) quarters += text.charCodeAt(index) < 128 ? 1 : 4;
  return Math.ceil(quarters / 4);
}

export function clipToTokens(text: string, tokens: number): string {
  let clipped = text;
  for (let size = estimateTokens(text); size > tokens && clipped.length > 1; size = estimateTokens(clipped)) {
    clipped = clip(clipped, Math.floor((clipped.length * tokens) / size));
  }
  return clipped;
}
