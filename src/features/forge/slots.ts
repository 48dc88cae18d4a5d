/** Lets a bounded number of tasks run at once, in the order in which they asked. */
export class Slots {
  #running = 0;
  readonly #waiting: (() => void)[] = [];

  async run<Result>(limit: number, task: () => Promise<Result>): Promise<Result> {
    if (this.#running < limit) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
