import { SECOND } from "../../../core/duration.ts";
import { atMost } from "../../../engine/waiting.ts";
import { systemClock } from "../../../system/clock.ts";

const KEPT_FOR = 2 * SECOND;

interface Slow<Answer> {
  work: Promise<Answer>;
  isDone?: boolean;
}

/** Answers that may take longer than a host waits for a silent daemon. The host is told so in time, and comes back. */
export class SlowAnswers<Answer> {
  readonly #kept = new Map<string, Slow<Answer>>();

  has(key: string): boolean {
    return this.#kept.has(key);
  }

  begin(key: string, work: Promise<Answer>): void {
    const slow: Slow<Answer> = { work };
    this.#kept.set(key, slow);
    const expire = (): void => {
      if (this.#kept.get(key) === slow) this.#kept.delete(key);
    };
    const finish = (): void => {
      slow.isDone = true;
      setTimeout(expire, KEPT_FOR).unref();
    };
    work.then(finish, finish);
  }

  /** Undefined if it is not ready within the time. */
  async collect(key: string, longest: number): Promise<Answer | undefined> {
    const slow = this.#kept.get(key);
    if (slow) await atMost(longest, slow.work, systemClock);
    if (!slow?.isDone) return undefined;
    if (this.#kept.get(key) === slow) this.#kept.delete(key);
    return slow.work;
  }
}
