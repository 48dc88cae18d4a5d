import type { Clock } from "../core/clock.ts";

interface Timeout {
  /** In elapsed time, which a jump of the wall clock does not touch. */
  at: number;
  callback(): void;
}

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  readonly #timers = new Set<Timeout>();
  #elapsed = 0;
  #origin: number;

  constructor(start: number) {
    this.#origin = start;
  }

  now(): number {
    return this.#origin + this.#elapsed;
  }

  after(milliseconds: number, callback: () => void): () => void {
    const timer = { at: this.#elapsed + Math.max(0, milliseconds), callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Fires the timers on the way, in order, and lets `settle` finish what each one started. */
  async advance(milliseconds: number, settle: () => Promise<void>): Promise<void> {
    const end = this.#elapsed + milliseconds;
    await settle();
    for (let timer = this.#earliest(); timer && timer.at <= end; timer = this.#earliest()) {
      this.#timers.delete(timer);
      this.#elapsed = Math.max(this.#elapsed, timer.at);
      timer.callback();
      await settle();
    }
    this.#elapsed = Math.max(this.#elapsed, end);
  }

  /** Moves the wall clock, either way, while timers stand still: as a sleep or a time change does. */
  jump(milliseconds: number): void {
    this.#origin += milliseconds;
  }

  #earliest(): Timeout | undefined {
    let earliest: Timeout | undefined;
    for (const timer of this.#timers) if (!earliest || timer.at < earliest.at) earliest = timer;
    return earliest;
  }
}
