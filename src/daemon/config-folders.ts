import { SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { atMost } from "../engine/waiting.ts";
import { systemClock } from "../system/clock.ts";
import { ConfigFolder, type FolderParts } from "./config-folder.ts";

/** Files are compared with what was loaded whenever they are needed, but a burst of events shares one look. */
const FRESH_FOR = 100;
/** A rule that hangs while loading must not hold up the others for longer. */
const LONGEST_WAIT = 5 * SECOND;

/** The user's folder and those of the projects seen so far. */
export class ConfigFolders {
  readonly user: ConfigFolder;
  readonly #parts: FolderParts;
  readonly #log: (message: string) => void;
  readonly #builtIn: string[];
  readonly #projects = new Map<string, ConfigFolder>();
  readonly #lookedAt = new Map<ConfigFolder, number>();
  readonly #waits = new WeakMap<Promise<unknown>, { done: boolean; promise: Promise<void> }>();

  constructor(parts: FolderParts, log: (message: string) => void) {
    this.#parts = parts;
    this.#log = log;
    this.#builtIn = parts.engine.ruleNames(undefined);
    this.user = new ConfigFolder(parts, undefined);
  }

  of(project: string): ConfigFolder {
    const folder = this.#projects.get(project) ?? new ConfigFolder(this.#parts, project);
    this.#projects.set(project, folder);
    return folder;
  }

  /** Those seen so far. */
  projects(): string[] {
    return [...this.#projects.keys()];
  }

  /** The user's, and the project's if there is one. */
  around(project: string | undefined): ConfigFolder[] {
    return project === undefined ? [this.user] : [this.user, this.of(project)];
  }

  /** Returns a promise only while rules are loading. */
  prepare(
    project: string | undefined,
    { now = false, thorough }: { now?: boolean; thorough?: boolean } = {},
  ): Promise<void> | undefined {
    const waits = this.around(project).flatMap((folder) => {
      if (now || performance.now() - (this.#lookedAt.get(folder) ?? -Infinity) > FRESH_FOR)
        this.#refresh(folder, { thorough: thorough ?? now });
      return this.#waitFor(folder.loading) ?? [];
    });
    return waits.length > 0 ? Promise.all(waits).then(() => {}) : undefined;
  }

  /** Trust has changed, perhaps for several worktrees at once. */
  reloadProjects(): void {
    for (const folder of this.#projects.values()) this.#refresh(folder, { force: true });
  }

  #refresh(folder: ConfigFolder, options: { force?: boolean; thorough?: boolean }): void {
    this.#lookedAt.set(folder, performance.now());
    try {
      folder.refresh(
        () => (folder === this.user ? this.#builtIn : [...this.#builtIn, ...this.user.ruleNames]),
        options,
      );
    } catch (error) {
      this.#log(`${folder.path} could not be read: ${messageOf(error)}`);
    }
  }

  #waitFor(loading: Promise<unknown> | undefined): Promise<void> | undefined {
    if (!loading) return undefined;
    let wait = this.#waits.get(loading);
    if (!wait) {
      const started = { done: false, promise: atMost(LONGEST_WAIT, loading, systemClock) };
      void started.promise.then(() => Object.assign(started, { done: true }));
      this.#waits.set(loading, started);
      wait = started;
    }
    return wait.done ? undefined : wait.promise;
  }
}
