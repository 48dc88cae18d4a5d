import { setTimeout as delay } from "node:timers/promises";

const SLICE = 15;
const PAUSE = 25;
const MOST_PAUSES = 10;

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

/**
 * Gathers background work into short slices. The work of one slice shares a commit, and deliveries and hooks are served
 * in the pauses. It shares out the processor, so it goes by real time and not by the engine's clock.
 */
export class Slices {
  #endsAt = 0;
  #pause: Promise<void> | undefined;
  #giveWay = false;

  async next(): Promise<void> {
    if (performance.now() < this.#endsAt) return;
    this.#pause ??= this.#rest();
    await this.#pause;
  }

  /** Lengthens the pause. A forge gives a delivery one try and a few seconds, so a burst of them goes first. */
  giveWay(): void {
    this.#giveWay = true;
  }

  async #rest(): Promise<void> {
    let pauses = 0;
    do {
      this.#giveWay = false;
      await delay(PAUSE);
    } while (this.#giveWay && ++pauses < MOST_PAUSES);
    this.#endsAt = performance.now() + SLICE;
    this.#pause = undefined;
  }
}
