import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SECOND } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { configuredAbove, type GuardFiles, guardFiles, stampPath } from "../../../hosts/guards/files.ts";
import type { GivenVerdict, Standby, StrictGuard } from "../../../rules/standby.ts";
import type { Daemon } from "../../daemon.ts";

/** The clock that dates files lags a little. */
const CLOCK_LAG = 20;
const STAMP_AFTER = 50;
const LOOK_FOR_VERDICTS_EVERY = 5 * SECOND;

/** Keeps the files of `hosts/guards/files.ts` true. */
export class GuardFileKeeper {
  readonly #daemon: Daemon;
  readonly #files: GuardFiles;
  /** The switches and the lists of guards that the files were made from. */
  #basis: unknown[] = [];
  #stamping: NodeJS.Timeout | undefined;
  #stop: (() => void) | undefined;

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
    this.#files = guardFiles(daemon.paths);
  }

  start(): void {
    const look = setInterval(() => this.#safely(() => this.#takeVerdicts()), LOOK_FOR_VERDICTS_EVERY).unref();
    const unsubscribe = this.#daemon.engine.subscribe(({ type }) => {
      if (type === "changed") this.#safely(() => this.#keepUp());
    });
    this.#stop = () => {
      clearInterval(look);
      unsubscribe();
    };
    this.catchUp(undefined, undefined);
  }

  close(): void {
    this.#stop?.();
    clearTimeout(this.#stamping);
  }

  /** A host has asked from this folder. If it had no need to, it will not ask again. */
  catchUp(cwd: string | undefined, project: string | undefined): void {
    this.#safely(() => this.#takeVerdicts());
    this.#safely(() => {
      this.#keepUp();
      if (!this.#isGuarded(project)) this.#stamp(cwd === undefined ? [] : configuredAbove(cwd));
    });
  }

  #keepUp(): void {
    const { engine, store, folders, settings, trust } = this.#daemon;
    const places = [undefined, ...folders.projects()];
    const basis = [store.controls.switches, ...places.map((project) => engine.guards.of(project))];
    if (basis.length === this.#basis.length && basis.every((part, index) => part === this.#basis[index])) return;

    rmSync(this.#files.stamps, { recursive: true, force: true });
    const standby: Standby = {
      isOff: store.controls.switches.disabled ?? false,
      switches: store.controls.switches.rules,
      rootMarkers: settings.for(undefined).root_markers,
      approvals: trust.approvals(),
      strict: places.map((project) => [project ?? "", this.#strictGuards(project)]),
    };
    // A hook may read it at any moment.
    write(`${this.#files.standby}.new`, JSON.stringify(standby));
    renameSync(`${this.#files.standby}.new`, this.#files.standby);
    this.#basis = basis;
    clearTimeout(this.#stamping);
    const stampAll = (): void => this.#stamp(folders.projects().filter(isConfigured));
    this.#stamping = setTimeout(() => this.#safely(stampAll), STAMP_AFTER).unref();
  }

  #strictGuards(project: string | undefined): StrictGuard[] {
    return this.#daemon.engine.guards
      .inForce(project)
      .filter(({ guard, text }) => guard?.onError === "deny" && text === undefined)
      .map(({ name, label, condition }) => ({ name, label, ...condition?.written }));
  }

  #stamp(projects: string[]): void {
    const { folders } = this.#daemon;
    const lookedAt = new Date(Date.now() - CLOCK_LAG);
    const settled = [undefined, ...projects].filter((project) => !folders.prepare(project, { now: true }));
    this.#keepUp();
    // An editor can give guards to a project that has no folder of its own, and so no stamp.
    if (folders.projects().some((project) => this.#isGuarded(project) && !isConfigured(project))) return;
    for (const project of settled.filter((each) => !this.#isGuarded(each))) {
      const path = stampPath(this.#files, project === undefined ? this.#files.config : join(project, ".tactful"));
      write(`${path}.new`, "");
      utimesSync(`${path}.new`, lookedAt, lookedAt);
      renameSync(`${path}.new`, path);
    }
  }

  #isGuarded(project: string | undefined): boolean {
    return this.#daemon.engine.guards.inForce(project).length > 0;
  }

  #takeVerdicts(): void {
    const { verdicts } = this.#files;
    if (!existsSync(verdicts)) return;
    const taken = `${verdicts}.taken`;
    renameSync(verdicts, taken);
    const lines = readFileSync(taken, "utf8").split("\n").filter(Boolean);
    rmSync(taken);
    for (const line of lines) {
      const { objections, tool, ...place }: GivenVerdict = JSON.parse(line);
      this.#daemon.engine.guards.record(place, objections, `${tool} (while the daemon was down)`);
    }
  }

  #safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#daemon.log(`The guards' files could not be kept: ${messageOf(error)}`);
    }
  }
}

function isConfigured(project: string): boolean {
  return existsSync(join(project, ".tactful"));
}

function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}
