/** No piece of a time has more words than this, nor a longer word. */
const LOOK_AHEAD = 16;
const LONGEST_WORD = 40;

/** What was typed, word by word. An argument that was quoted is one word, and never part of a time. */
export class Words {
  readonly typed: readonly string[];
  readonly #plain: string[];

  constructor(typed: readonly string[]) {
    this.typed = typed;
    this.#plain = typed.map((word) =>
      /\s/.test(word) || word.length > LONGEST_WORD
        ? "…"
        : word
            .toLowerCase()
            .replace("’", "'")
            .replace(/^\(|(?<=\w)[,.;:!)]+$/g, ""),
    );
  }

  get length(): number {
    return this.typed.length;
  }

  /** In lower case and without punctuation. */
  plain(index: number): string {
    return this.#plain[index] ?? "";
  }

  /** The next few plain words, up to a colon. */
  from(index: number): string {
    let end = index + 1;
    while (end < index + LOOK_AHEAD && !this.followsColon(end)) end++;
    return this.#plain.slice(index, end).join(" ");
  }

  /** A colon is how a person says that the time ends here. */
  followsColon(index: number): boolean {
    return this.typed[index - 1]?.endsWith(":") ?? false;
  }

  /** As typed, for a message. */
  quote(start: number, end: number): string {
    return `"${this.typed.slice(start, end).join(" ").replace(/[,:]$/, "").slice(0, 100)}"`;
  }
}
