import { type FSWatcher, mkdirSync, rmSync, watch } from "node:fs";
import { type AgentReply, type AgentReport, conversationId } from "../../core/agent.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { validate } from "../../core/validation.ts";
import type { ReportOptions } from "../../engine/deliver/agents.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Host } from "../../hosts/host.ts";
import { hostNamed } from "../../hosts/index.ts";
import { interpret } from "../../hosts/interpret.ts";
import { PATIENCE_MS, RESEND_MS } from "../../hosts/link.ts";
import { payloadOf } from "../../hosts/outline.ts";
import { readSpooled, type SpoolFile, spoolFolder } from "../../hosts/spool.ts";
import { readTestimony, type Testimony, withWords } from "../../hosts/witness.ts";
import type { Paths } from "../../system/paths.ts";
import { FailureWatch } from "./failure-watch.ts";
import { hookReport } from "./hook-report.ts";
import { startOf, withProcess } from "./host-process.ts";
import { namesakesIn, withNickname } from "./nicknames.ts";
import { reportSchema } from "./schemas.ts";

interface Spooled {
  path: string;
  host: Host;
  report: AgentReport & { at: number };
  /** Until then its sender may still bring it whole, with the words that the spool lacks. */
  awaitedUntil: number;
}

/** Time for the requests that wait in the socket, which hold more than their copies in the spool. */
const LOOK_AFTER = 100;
const RETRY_AFTER = 5 * SECOND;

/** The one way from hosts to the ledger. It puts reports that come by request in order with those in the spool. */
export class Arrivals {
  readonly #engine: Engine;
  readonly #folder: string;
  readonly #log: (message: string) => void;
  readonly #failures: FailureWatch;
  readonly #startedAt = Date.now();
  #watcher: FSWatcher | undefined;
  #nextLook: { at: number; timer: NodeJS.Timeout } | undefined;
  #isClosed = false;

  constructor(engine: Engine, paths: Paths, log: (message: string) => void) {
    this.#engine = engine;
    this.#folder = spoolFolder(paths);
    this.#log = log;
    this.#failures = new FailureWatch(
      (id) => engine.agents.get(id),
      (report) => this.report(report, { deadline: 0 }),
    );
  }

  /** Records what happened while no daemon ran. Call it before the engine's first tick, which ends lost conversations. */
  start(): void {
    for (const { id, host, session, pid, pidStarted, lastSeenAt } of this.#engine.agents.list()) {
      this.#failures.watch(id);
      if (pid === undefined || pidStarted !== undefined) continue;
      const details = { pidStarted: startOf(pid, lastSeenAt) };
      this.#engine.agents.report({ host, session, signal: { type: "update" }, details }).catch(() => {});
    }
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#watcher = watch(this.#folder, () => this.#lookIn(LOOK_AFTER)).on("error", () => {});
    } catch (error) {
      // Each request for a conversation still finds what is spooled for it.
      this.#log(`Could not watch ${this.#folder}: ${messageOf(error)}`);
    }
    this.#look();
  }

  close(): void {
    this.#isClosed = true;
    this.#watcher?.close();
    this.#failures.close();
    clearTimeout(this.#nextLook?.timer);
  }

  /** Records a report after all that its conversation did before it. */
  async report(report: AgentReport, options?: ReportOptions): Promise<AgentReply> {
    const spooled = this.#spooled(conversationId(report));
    if (spooled.length === 0) return this.#record(report, options);

    const copy = spooled.find((each) => report.id !== undefined && each.report.id === report.id);
    const at = report.at ?? copy?.report.at ?? Infinity;
    await this.#recordSpooled(spooled.filter((each) => each !== copy && each.report.at <= at));
    const reply = await this.#record(Date.now() - at > PATIENCE_MS ? { ...report, at } : report, options);
    if (copy) rmSync(copy.path, { force: true });
    return reply;
  }

  /** Records all that is spooled for a conversation. */
  catchUp(conversation: string): Promise<void> {
    return this.#recordSpooled(this.#spooled(conversation));
  }

  #record(report: AgentReport, options?: ReportOptions): Promise<AgentReply> {
    const { agents } = this.#engine;
    const known = agents.get(conversationId(report));
    const named = withNickname(withProcess(report, known), known, () => namesakesIn(this.#engine));
    const reply = agents.report(interpret(named, known), options);
    return reply.finally(() => this.#isClosed || this.#failures.watch(conversationId(report)));
  }

  /** They share a commit, and their files go only after it. The ledger knows a repeat by its id. */
  async #recordSpooled(spooled: Spooled[]): Promise<void> {
    const testimonies = new Map<string | undefined, Testimony | undefined>();
    const recorded = spooled.map(({ host, report }) => {
      const path = report.details?.transcript;
      if (!testimonies.has(path)) testimonies.set(path, readTestimony(host.transcript, path, Date.now()));
      return this.#record(withWords(report, host, testimonies.get(path)));
    });
    await Promise.all(recorded);
    for (const { path } of spooled) rmSync(path, { force: true });
  }

  #look(): void {
    this.#nextLook = undefined;
    const now = Date.now();
    const awaited = new Set<string>();
    const ready = this.#spooled().filter(({ report, awaitedUntil }) => {
      if (awaitedUntil > now) {
        awaited.add(conversationId(report));
        this.#lookIn(awaitedUntil - now);
      }
      return !awaited.has(conversationId(report));
    });
    this.#recordSpooled(ready).catch(() => this.#lookIn(RETRY_AFTER));
  }

  #lookIn(milliseconds: number): void {
    const at = performance.now() + milliseconds;
    if (this.#isClosed || (this.#nextLook && this.#nextLook.at <= at)) return;
    clearTimeout(this.#nextLook?.timer);
    this.#nextLook = { at, timer: setTimeout(() => this.#look(), milliseconds) };
  }

  /** In the order in which they happened. */
  #spooled(conversation?: string): Spooled[] {
    return readSpooled(this.#folder)
      .flatMap((file) => this.#read(file) ?? [])
      .filter(({ report }) => conversation === undefined || conversationId(report) === conversation)
      .sort((a, b) => a.report.at - b.report.at);
  }

  #read(file: SpoolFile): Spooled | undefined {
    const { path, cause, body } = file;
    try {
      const host = hostNamed(file.host);
      const report =
        cause === "adapter"
          ? validate(reportSchema, JSON.parse(body))
          : host.hooks && hookReport(host, payloadOf(body, host.hooks.outline), file);
      const at = report?.at ?? Math.round(file.writtenAt - (cause === "unanswered" ? PATIENCE_MS : 0));
      if (report) return { path, host, report: { ...report, at }, awaitedUntil: this.#awaitedUntil(host, file) };
    } catch (error) {
      this.#log(`Could not read ${path}: ${messageOf(error)}`);
    }
    rmSync(path, { force: true });
    return undefined;
  }

  #awaitedUntil({ transcript }: Host, { cause, writtenAt }: SpoolFile): number {
    // The clock has been set back since.
    if (writtenAt > Date.now() + SECOND) return 0;
    if (cause === "retrying") return writtenAt + PATIENCE_MS;
    return cause === "adapter" && !transcript ? Math.max(writtenAt, this.#startedAt) + 2 * RESEND_MS : 0;
  }
}
