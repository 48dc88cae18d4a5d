const MOST_ROWS = 2000;

/** Parsed rows by key, absent ones included. Its readers share each value, so none may change it. */
export class RowCache<Value> {
  readonly #rows = new Map<string, Value | undefined>();

  get(key: string, read: () => Value | undefined): Value | undefined {
    if (!this.#rows.has(key)) this.set(key, read());
    return this.#rows.get(key);
  }

  set(key: string, value: Value | undefined): void {
    if (this.#rows.size >= MOST_ROWS) this.clear();
    this.#rows.set(key, value);
  }

  clear(): void {
    this.#rows.clear();
  }
}
