const MOST_ROWS = 2000;
const MOST_CHARACTERS = 1_000_000;

/** Rows by key, as JSON or parsed. Its readers share a parsed one, so none may change it. */
export class RowCache<Value> {
  readonly #rows = new Map<string, Value>();
  #characters = 0;

  get(key: string, read: () => Value): Value {
    const cached = this.#rows.get(key);
    if (cached !== undefined || this.#rows.has(key)) return cached as Value;
    const value = read();
    this.set(key, value);
    return value;
  }

  set(key: string, value: Value): void {
    this.delete(key);
    this.#rows.set(key, value);
    this.#characters += lengthOf(value);
    if (this.#rows.size > MOST_ROWS || this.#characters > MOST_CHARACTERS) this.clear();
  }

  delete(key: string): void {
    this.#characters -= lengthOf(this.#rows.get(key));
    this.#rows.delete(key);
  }

  clear(): void {
    if (this.#rows.size > 0) this.#rows.clear();
    this.#characters = 0;
  }
}

function lengthOf(value: unknown): number {
  return typeof value === "string" ? value.length : 0;
}
