const MOST_ROWS = 2000;

/** Parsed rows by key. Its readers share each value, so none may change it. */
export class RowCache<Value> {
  readonly #rows = new Map<string, Value>();

  get(key: string, read: () => Value): Value {
    if (!this.#rows.has(key)) this.set(key, read());
    return this.#rows.get(key) as Value;
  }

  set(key: string, value: Value): void {
    if (this.#rows.size >= MOST_ROWS) this.clear();
    this.#rows.set(key, value);
  }

  clear(): void {
    this.#rows.clear();
  }
}
