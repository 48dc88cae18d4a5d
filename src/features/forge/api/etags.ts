export interface Answer {
  headers: Headers;
  text: string;
}

const MOST_CHARACTERS = 8_000_000;

/** The latest answers that had an ETag, in memory. GitHub does not count a 304 against its rate limit. */
export class KnownAnswers {
  readonly #answers = new Map<string, Answer>();
  #size = 0;

  get(key: string): Answer | undefined {
    return this.#answers.get(key);
  }

  /** Those that were used least lately make room. */
  keep(key: string, answer: Answer): void {
    this.#remove(key);
    if (!answer.headers.has("etag")) return;
    this.#answers.set(key, answer);
    this.#size += sizeOf(answer);
    for (const oldest of this.#answers.keys()) {
      if (this.#size <= MOST_CHARACTERS) break;
      this.#remove(oldest);
    }
  }

  #remove(key: string): void {
    const answer = this.#answers.get(key);
    if (answer) this.#size -= sizeOf(answer);
    this.#answers.delete(key);
  }
}

/** With an allowance for its headers. */
function sizeOf({ text }: Answer): number {
  return text.length + 2000;
}
