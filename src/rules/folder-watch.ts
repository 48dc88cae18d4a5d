import { type FSWatcher, watch } from "node:fs";
import { SECOND } from "../core/duration.ts";
import type { Survey } from "./survey.ts";

/** Up to this many files are compared one by one, which misses nothing and takes no time to speak of. */
const FEW_FILES = 50;
const DOUBT_AFTER = 5 * SECOND;
/** By then the hook that asked has its answer. */
const AUDIT_DELAY = 200;

/**
 * Tells whether a survey still holds, without a `stat` for each of a great many rule files. The system says when
 * one of them is written. Since some file systems do not, they are also compared now and then, while nobody waits.
 */
export class FolderWatch {
  readonly #survey: Survey;
  #watcher: FSWatcher | undefined;
  /** A write may have come between the survey and the watch. */
  #isInDoubt = true;
  #auditedAt = performance.now();

  constructor(survey: Survey, rulesFolder: string) {
    this.#survey = survey;
    if (survey.rules.length <= FEW_FILES) return;
    try {
      this.#watcher = watch(rulesFolder, { persistent: false }, () => {
        this.#isInDoubt = true;
      }).on("error", () => this.close());
    } catch {
      // The system has no watches left, so every file is compared.
    }
  }

  isCurrent({ thorough = false } = {}): boolean {
    if (thorough || this.#isInDoubt || !this.#watcher) return this.#audit();
    if (performance.now() - this.#auditedAt > DOUBT_AFTER) {
      this.#auditedAt = performance.now();
      setTimeout(() => this.#audit(), AUDIT_DELAY).unref();
    }
    return this.#survey.surroundingsHold();
  }

  close(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  #audit(): boolean {
    this.#isInDoubt = !this.#survey.isCurrent();
    this.#auditedAt = performance.now();
    return !this.#isInDoubt;
  }
}
