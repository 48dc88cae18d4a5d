import type { Context, Services } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { EventDraft, Route } from "../../core/event.ts";
import type { Git } from "../../core/git.ts";
import type { Exec } from "../../core/helpers.ts";
import { valuesOf } from "../../core/settings.ts";
import { defineTable } from "../../core/table.ts";
import { createGit } from "../../git/index.ts";
import type { Base, Recorded } from "../base.ts";
import { contained } from "../faults.ts";
import { Changes } from "../intake/changes.ts";
import { OUTSIDER } from "./registry.ts";

/** The kind of job that `schedule` stores. */
export const SCHEDULED_EVENT = "event";

const LONGEST_SHARED_WORK = MINUTE;
const sequences = defineTable<number>("engine.sequences");

/** Values that the checks of one tick, forced check or recheck have in common. */
export type Round = Map<string, unknown>;

export interface ContextOptions {
  /** The feature whose code runs, or `OUTSIDER` for a user's. The engine's and the daemon's own code has none. */
  author?: string;
  /** It runs a command or an action of the person's, or listens to their prompt. */
  byPerson?: boolean;
  now?: number;
  round?: Round;
  /** The stored event that it answers. */
  trigger?: Recorded;
}

/** Most code touches little of its context, so each part is a getter, made on first use. That also lets it be destructured. */
export class EngineContext implements Context {
  readonly now: number;
  changes: Changes | undefined;
  protected readonly base: Base;
  /** Keeps a user's scheduled events apart from every other rule's. */
  protected jobPrefix = "";
  readonly #route: Route;
  readonly #options: ContextOptions;
  #round: Round | undefined;
  #controller: AbortController | undefined;

  constructor(base: Base, route: Route, options: ContextOptions = {}) {
    this.base = base;
    this.now = options.now ?? base.clock.now();
    this.#route = route;
    this.#options = options;
    this.#round = options.round;
  }

  get project(): string | undefined {
    return this.#route.project;
  }

  get conversation(): Conversation | undefined {
    return this.base.store.conversations.get(this.#route.conversation);
  }

  get cwd(): string {
    const { conversation, project } = this;
    return (conversation?.project === project ? conversation?.cwd : undefined) ?? project ?? this.base.machine.home;
  }

  get root(): string {
    return this.project ?? this.cwd;
  }

  get stateFolder(): string {
    return this.base.machine.stateFolder();
  }

  /** Aborting it kills what the context has started, and refuses to start more. */
  get controller(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get exec(): Exec {
    const { root: cwd, project, signal } = this;
    return this.base.machine.exec({ cwd, project, signal, depth: this.#options.trigger?.depth });
  }

  get git(): Git {
    return createGit(this.exec);
  }

  get settings(): Context["settings"] {
    return (section, route = this.#route) => valuesOf(section, this.base.settings(route.project));
  }

  get table(): Context["table"] {
    return (table, partition = "") =>
      this.pending.rows(this.base.store.rows, { ...table, name: this.#ownName(table.name) }, partition);
  }

  get service(): Context["service"] {
    return <Name extends keyof Services>(wanted: Name, route = this.#route) => {
      for (const { name, services } of this.base.features) {
        const provider = services?.[wanted];
        if (!provider) continue;
        // It reads the provider's tables, as this context has changed them.
        const context = new EngineContext(this.base, route, { author: name, now: this.now });
        // To its users, a service that fails is as one that is absent.
        const safely = (work: () => unknown): unknown => contained(this.base, name, `its service ${wanted}`, work);
        const api = safely(() => provider(Object.assign(context, { changes: this.pending })));
        if (!api) return undefined;
        const methods = Object.entries(api).map(([key, method]) => [
          key,
          (...args: unknown[]) => safely(() => method(...args)),
        ]);
        return Object.fromEntries(methods) as Services[Name];
      }
      return undefined;
    };
  }

  get conversations(): Context["conversations"] {
    return () => this.base.store.conversations.live();
  }

  get findConversation(): Context["findConversation"] {
    return (id) => this.base.store.conversations.get(id);
  }

  get isEnabled(): Context["isEnabled"] {
    return (name) => !this.base.controls.switches.disabled && this.switchesOf(name).own;
  }

  get switchesOf(): Context["switchesOf"] {
    return (name) => this.base.controls.of(name, this.base.registry.find(this.project, name), this.now);
  }

  /** Written at once: a number is never given twice, even to work that is then discarded. */
  get nextNumber(): Context["nextNumber"] {
    return (sequence) => {
      const { rows } = this.base.store;
      const next = (rows.get(sequences, "", this.#ownName(sequence)) ?? 0) + 1;
      rows.put(sequences, "", this.#ownName(sequence), next, this.now);
      return next;
    };
  }

  get shared(): Context["shared"] {
    return <Value>(key: string, compute: (helpers: { git: Git; exec: Exec }) => Value) => {
      const name = this.#ownName(key);
      this.#round ??= new Map();
      if (!this.#round.has(name)) {
        const signal = AbortSignal.timeout(LONGEST_SHARED_WORK);
        const exec = this.base.machine.exec({ cwd: this.root, project: this.project, signal });
        this.#round.set(name, compute({ exec, git: createGit(exec) }));
      }
      return this.#round.get(name) as Value;
    };
  }

  get emit(): Context["emit"] {
    return (event) => void this.pending.events.push(this.#permitted(event as EventDraft));
  }

  get schedule(): Context["schedule"] {
    return (id, at, event) => this.enqueue({ name: SCHEDULED_EVENT }, { id, at, data: event });
  }

  get enqueue(): Context["enqueue"] {
    return ({ name: kind }, { id: given, at = this.now, lane, data: payload }) => {
      if (!Number.isFinite(at)) throw new Refusal(`The time of "${given}" must be milliseconds since the epoch.`);
      this.base.registry.requireOwner(kind, this.#options.author);
      const id = this.jobPrefix + given;
      const data = kind === SCHEDULED_EVENT ? this.#permitted(payload as EventDraft) : payload;
      // A user's rule that schedules its own event for now would otherwise spin, outside the limit on chains.
      const soonest = this.#options.author === OUTSIDER ? this.now + SECOND : 0;
      this.pending.jobs.set(id, { id, kind, at: Math.max(at, soonest), lane: lane ?? id, data });
    };
  }

  get unschedule(): Context["unschedule"] {
    return (id) => void this.pending.jobs.set(this.jobPrefix + id, undefined);
  }

  get withdraw(): Context["withdraw"] {
    return (rule, match) => void this.pending.withdrawals.push({ ...match, rule });
  }

  get grant(): Context["grant"] {
    return (conversation, grant) => {
      if (grant.turns !== 0 && !this.#options.byPerson) throw new Refusal("Only the person can grant automatic turns.");
      this.pending.grants.push([conversation, grant]);
    };
  }

  get answerHost(): Context["answerHost"] {
    const { author, byPerson } = this.#options;
    return byPerson && author !== OUTSIDER ? this.base.machine.answerHost : undefined;
  }

  protected get pending(): Changes {
    this.changes ??= new Changes();
    return this.changes;
  }

  /** Users' rules share their names with each other, and none with Tactful. */
  #ownName(name: string): string {
    return this.#options.author === OUTSIDER ? `user:${name}` : name;
  }

  #permitted(event: EventDraft): EventDraft {
    const { author } = this.#options;
    this.base.registry.requireOwner(event.kind, author);
    return author === OUTSIDER && event.origin === "person" ? { ...event, origin: undefined } : event;
  }
}
