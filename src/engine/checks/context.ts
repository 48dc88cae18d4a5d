import type { Conversation } from "../../core/conversation.ts";
import { MINUTE } from "../../core/duration.ts";
import type { Event, EventDraft, Route } from "../../core/event.ts";
import { defineTable, type FeatureContext, type Rows, type Service, type Table } from "../../core/feature.ts";
import type { Git } from "../../core/git.ts";
import type { Exec } from "../../core/helpers.ts";
import type { Cause, RuleContext } from "../../core/rule.ts";
import { valuesOf } from "../../core/settings.ts";
import { clip } from "../../core/text.ts";
import { createGit } from "../../git/index.ts";
import type { Base } from "../base.ts";
import { Changes } from "../intake/changes.ts";
import type { Place } from "./places.ts";

const LONGEST_SHARED_WORK = MINUTE;
const sequences = defineTable<number>("engine.sequences");

/** Values that the checks of one tick, forced check or recheck have in common. */
export type Round = Map<string, unknown>;

/**
 * The context of a listener, a command or a tool. Everything in it is made on first use, since most calls touch
 * little. Its functions are getters so that they can be destructured.
 */
export class Context implements FeatureContext {
  readonly now: number;
  readonly route: Route;
  changes: Changes | undefined;
  protected readonly base: Base;
  #round: Round | undefined;
  #abort: AbortController | undefined;
  #conversation: Conversation | undefined;

  constructor(base: Base, route: Route, now: number, round?: Round) {
    this.base = base;
    this.route = route;
    this.now = now;
    this.#round = round;
  }

  get project(): string | undefined {
    return this.route.project;
  }

  get conversation(): Conversation | undefined {
    this.#conversation ??= this.base.store.conversations.get(this.route.conversation);
    return this.#conversation;
  }

  get cwd(): string {
    const { conversation, project } = this;
    return (conversation?.project === project ? conversation?.cwd : undefined) ?? project ?? this.base.machine.home;
  }

  get stateFolder(): string {
    return this.base.machine.stateFolder();
  }

  get root(): string {
    return this.project ?? this.cwd;
  }

  get signal(): AbortSignal {
    this.#abort ??= new AbortController();
    return this.#abort.signal;
  }

  /** Kills what it has started, and refuses to start more. */
  abort(reason: Error): void {
    this.#abort ??= new AbortController();
    this.#abort.abort(reason);
  }

  get exec(): Exec {
    return this.base.machine.exec({ cwd: this.root, project: this.project, signal: this.signal });
  }

  get git(): Git {
    return createGit(this.exec);
  }

  get settings(): FeatureContext["settings"] {
    return (section) => valuesOf(section, this.base.settings(this.project));
  }

  get table(): FeatureContext["table"] {
    return <Row>(table: Table<Row>, partition = ""): Rows<Row> =>
      this.pending.rows(this.base.store.rows, table, partition);
  }

  get service(): FeatureContext["service"] {
    return <Api>(wanted: Service<Api>) =>
      this.base.features
        .flatMap(({ services = [] }) => services)
        .find(({ service }) => service.name === wanted.name)
        ?.create(this) as Api | undefined;
  }

  get conversations(): FeatureContext["conversations"] {
    return () => this.base.store.conversations.live();
  }

  get findConversation(): FeatureContext["findConversation"] {
    return (id) => this.base.store.conversations.get(id);
  }

  get isEnabled(): FeatureContext["isEnabled"] {
    return (name) => {
      const rule = this.base.registry.find(this.project, name);
      return rule !== undefined && this.base.controls.isEnabled(rule);
    };
  }

  /** Written at once: a number is never given twice, even to work that is then discarded. */
  get nextNumber(): FeatureContext["nextNumber"] {
    return (sequence) => {
      const { rows } = this.base.store;
      const next = (rows.get(sequences, "", sequence) ?? 0) + 1;
      rows.put(sequences, "", sequence, next, this.now);
      return next;
    };
  }

  get shared(): FeatureContext["shared"] {
    return <Value>(key: string, compute: (helpers: { git: Git; exec: Exec }) => Value) => {
      this.#round ??= new Map();
      if (!this.#round.has(key)) {
        const signal = AbortSignal.timeout(LONGEST_SHARED_WORK);
        const exec = this.base.machine.exec({ cwd: this.root, project: this.project, signal });
        this.#round.set(key, compute({ exec, git: createGit(exec) }));
      }
      return this.#round.get(key) as Value;
    };
  }

  get emit(): FeatureContext["emit"] {
    return (event) => void this.pending.events.push(event as EventDraft);
  }

  get schedule(): FeatureContext["schedule"] {
    return (id, at, event) => void this.pending.alarms.set(id, { id, at, event: event as EventDraft });
  }

  get unschedule(): FeatureContext["unschedule"] {
    return (id) => void this.pending.alarms.set(id, undefined);
  }

  get withdraw(): FeatureContext["withdraw"] {
    return (rule, match) => void this.pending.withdrawals.push({ ...match, rule });
  }

  get holdAgents(): FeatureContext["holdAgents"] {
    return (agentHold) => {
      this.pending.agentHold = { agentHold };
    };
  }

  protected get pending(): Changes {
    this.changes ??= new Changes();
    return this.changes;
  }
}

export interface CheckRequest {
  place: Place;
  cause: Cause;
  event?: Event;
  round?: Round;
}

/** The context of a rule's check or handler. */
export class CheckContext extends Context implements Omit<RuleContext, "event"> {
  readonly cause: Cause;
  readonly event: Event | undefined;
  note: string | undefined;
  readonly #rule: string;
  readonly #scope: string;
  #memory: { saved: string; live: Record<string, unknown> } | undefined;

  constructor(base: Base, rule: string, { place, cause, event, round }: CheckRequest, now: number) {
    super(base, place.route, now, round);
    this.#rule = rule;
    this.#scope = place.scope;
    this.cause = cause;
    this.event = event;
  }

  get state(): Record<string, unknown> {
    if (!this.#memory) {
      const saved = this.base.store.ruleStates.get(this.#rule, this.#scope)?.memory ?? "{}";
      this.#memory = { saved, live: JSON.parse(saved) };
    }
    return this.#memory.live;
  }

  /** The state as JSON, if the check changed it. */
  changedState(): string | undefined {
    const json = this.#memory && JSON.stringify(this.#memory.live);
    return json === this.#memory?.saved ? undefined : json;
  }

  get clear(): RuleContext["clear"] {
    return (key) => void this.pending.withdrawals.push({ rule: this.#rule, scope: this.#scope, key });
  }

  get explain(): RuleContext["explain"] {
    return (note) => {
      this.note = clip(String(note), 300);
    };
  }
}
