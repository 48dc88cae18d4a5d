import type { Clock } from "../core/clock.ts";
import { BUILT_IN, compileRule, type Rule } from "../core/compile.ts";
import { digest } from "../core/digest.ts";
import { messageOf } from "../core/errors.ts";
import type { EventDraft, Origin, Route } from "../core/event.ts";
import type { Feature, FeatureContext, FeatureRuntime } from "../core/feature.ts";
import type { Finding } from "../core/finding.ts";
import type { InboxEntry, RuleStats } from "../core/nudge.ts";
import type { Awaitable } from "../core/rule.ts";
import type { SettingsSource } from "../core/settings.ts";
import type { Store } from "../store/index.ts";
import type { Base } from "./base.ts";
import { Checks } from "./checks/checks.ts";
import { atMost } from "./checks/deadline.ts";
import { Dispatcher } from "./checks/dispatcher.ts";
import { Explainer } from "./checks/explain.ts";
import { type CheckResults, forceChecks } from "./checks/forced.ts";
import { brokenRuleKey } from "./checks/health.ts";
import { Registry, type RuleSet } from "./checks/registry.ts";
import { Controls } from "./decide/controls.ts";
import { Decider } from "./decide/decider.ts";
import { Switchboard } from "./decide/switchboard.ts";
import { Actions } from "./deliver/actions.ts";
import { Agents } from "./deliver/agents.ts";
import { Inbox } from "./deliver/inbox.ts";
import { type Notice, Notices } from "./deliver/notices.ts";
import { Intake } from "./intake/intake.ts";
import { Journal } from "./intake/journal.ts";
import { Tools } from "./intake/tools.ts";
import { Scheduler } from "./jobs/scheduler.ts";
import type { Machine } from "./machine.ts";
import { HEALTH, ownRules, problemFound } from "./own-rules.ts";

export interface EngineParts {
  store: Store;
  clock: Clock;
  machine: Machine;
  settings: SettingsSource;
  features: readonly Feature<unknown>[];
  log(message: string): void;
}

export interface EngineStatus {
  enabled: boolean;
  focused: boolean;
  focusUntil?: number;
  watched: string[];
  /** The projects whose timer rules run. */
  projects: string[];
}

/** Runs rules, applies the gates and hands nudges out. It knows no feature and no host. */
export class Engine {
  readonly agents: Agents;
  readonly tools: Tools;
  readonly actions: Actions;
  readonly switches: Switchboard;
  readonly explain: Explainer;
  readonly #base: Base;
  readonly #journal: Journal;
  readonly #inbox: Inbox;
  readonly #checks: Checks;
  readonly #dispatcher: Dispatcher;
  readonly #intake: Intake;
  readonly #scheduler: Scheduler;
  readonly #stops: (() => Awaitable<void>)[] = [];

  constructor(given: EngineParts) {
    const { store, settings, log } = given;
    const features = [...given.features, ownRules];
    const [registry, controls, notices] = [new Registry(settings), new Controls(store), new Notices(store, log)];
    const base = { ...given, features, registry, controls, notices };
    const builtIn = features.flatMap(({ rules = [] }) => rules.map((rule) => compileRule(rule, BUILT_IN)));
    registry.set(BUILT_IN, { rules: builtIn, level: 0 });

    const journal = new Journal(base);
    const inbox = new Inbox(base);
    const checks = new Checks(base, journal, new Decider(base, inbox));
    const dispatcher = new Dispatcher(base, checks);
    const intake = new Intake(base, journal, dispatcher);
    const agents = new Agents(base, intake, dispatcher, inbox);
    const parts = { checks, dispatcher, intake, inbox, agents };
    this.#base = base;
    this.#journal = journal;
    this.#inbox = inbox;
    this.#checks = checks;
    this.#dispatcher = dispatcher;
    this.#intake = intake;
    this.#scheduler = new Scheduler(base, parts);
    this.agents = agents;
    this.tools = new Tools(base, intake);
    this.actions = new Actions(base, inbox, dispatcher, intake);
    this.switches = new Switchboard(base, parts);
    this.explain = new Explainer(base, checks.health, (project) => this.status().projects.includes(project ?? ""));
  }

  /** Picks up where the last run stopped. Call it once, when the first rules are set. */
  resume(): void {
    const { store, notices, clock } = this.#base;
    // Failures are remembered in memory only; a rule that is still broken reports itself again.
    for (const nudge of store.nudges.unsent(HEALTH)) {
      if (nudge.status !== "dismissed" && nudge.key.startsWith(brokenRuleKey("")))
        notices.removed(nudge, "cleared", "Tactful restarted", clock.now());
    }
    this.#dispatcher.recover();
    this.agents.resume();
  }

  /** Starts the features' own servers and workers. One that fails is reported, and harms no other. */
  async startFeatures(): Promise<void> {
    const { features, clock, machine, log } = this.#base;
    const runtime: FeatureRuntime = {
      clock,
      log,
      stateFolder: machine.stateFolder(),
      run: (route, work) => this.run({ ...route, origin: "outside" }, work),
      onEvent: (kinds, callback) => {
        this.subscribe(
          (notice) => notice.type === "event" && kinds.includes(notice.event.kind) && callback(notice.event),
        );
      },
    };
    for (const { name, start } of features) {
      try {
        if (start) this.#stops.push(await start(runtime));
        this.reportProblem(`feature:${name}`, undefined);
      } catch (error) {
        this.reportProblem(`feature:${name}`, `The ${name} feature could not start: ${messageOf(error)}`);
      }
    }
  }

  subscribe(subscriber: (notice: Notice) => void): () => void {
    return this.#base.notices.subscribe(subscriber);
  }

  /** Resolves once the event is on disk: true, or false if its id was seen before. Its checks may still be running. */
  emit<Kind extends string>(event: EventDraft<Kind>): Promise<boolean> {
    return this.#base.store.db.durably(() => this.#intake.transact((emit) => emit(event as EventDraft)));
  }

  /** Runs a feature's code, and resolves once what it wrote is on disk. */
  run<Result>(
    place: Route & { origin: Origin },
    work: (context: FeatureContext) => Awaitable<Result>,
  ): Promise<Result> {
    return this.#intake.run(place, work);
  }

  /** Forces one rule, or all of a project's enabled timer rules. It starts no cooldown and interrupts nobody. */
  check(project: string | undefined, name?: string): Promise<CheckResults> {
    return forceChecks(this.#base, this.#dispatcher, project, name);
  }

  /** With a filter: one project's entries and those of no project. */
  inbox(filter?: { project: string | undefined }): InboxEntry[] {
    return this.#inbox.entries(filter);
  }

  word(rule: Rule, project: string | undefined, finding: Finding): Promise<InboxEntry> {
    return this.#inbox.word(rule, project, finding);
  }

  rules(project: string | undefined): Rule[] {
    return [...this.#base.registry.view(project).byName.values()];
  }

  ruleNames(project: string | undefined): string[] {
    return this.rules(project).map(({ name }) => name);
  }

  findRule(project: string | undefined, name: string): Rule | undefined {
    return this.#base.registry.find(project, name);
  }

  /** Refuses a name that it does not know, and offers the nearest. */
  rule(project: string | undefined, name: string): Rule {
    return this.#base.registry.require(project, name);
  }

  /** Replaces or removes a set of rules. A rule that has changed starts with a clean bill of health. */
  setRules(id: string, set: RuleSet | undefined): void {
    const { registry, notices, clock } = this.#base;
    const kept = new Set(set?.rules);
    for (const rule of registry.set(id, set)?.rules ?? []) {
      if (kept.has(rule)) continue;
      this.#checks.stop(({ check }) => check === rule.check);
      this.#checks.health.forget(rule.name);
      this.#journal.withdraw({ rule: HEALTH, key: brokenRuleKey(rule.name) }, clock.now(), "the rule has changed");
    }
    notices.changed();
  }

  /** Removes a rule's waiting nudges: in one project, or everywhere. */
  withdraw(rule: string, project: string | undefined, reason: string): void {
    this.#journal.withdraw({ rule, project }, this.#base.clock.now(), reason);
  }

  /** Tells the person once of a fault in Tactful's own set-up. Without a text, the fault is fixed. */
  reportProblem(key: string, text: string | undefined, project?: string): void {
    const told = this.#base.store.nudges.unsent(HEALTH, { key });
    if (text === undefined) this.#journal.withdraw({ rule: HEALTH, key }, this.#base.clock.now(), "it is fixed");
    else if (!told.some(({ evidence }) => evidence === digest(text)))
      void this.emit({ ...problemFound(key, text), project }).catch(() => {});
  }

  /** Tells the person once of a rule that could not be loaded. Replacing the rule takes it back. */
  reportBrokenRule({ name, fault }: Rule, project: string | undefined): void {
    this.reportProblem(brokenRuleKey(name), `The rule ${name} is broken: ${fault}`, project);
  }

  /** Keeps a project's timer rules running until the returned function is called. */
  attach(project: string): () => void {
    return this.#scheduler.attach(project);
  }

  status(): EngineStatus {
    const { controls, clock } = this.#base;
    const { disabled, focus, watched } = controls.switches;
    const focused = controls.isFocused(clock.now());
    const projects = this.#scheduler.activeProjects();
    return { enabled: !disabled, focused, focusUntil: focused ? focus?.until : undefined, watched, projects };
  }

  stats(): RuleStats[] {
    return this.#base.store.history.stats();
  }

  /** Removes every stored excerpt, from the files on disk too. Resolves with how many there were. */
  async forget(): Promise<number> {
    const { store, notices } = this.#base;
    const removed = await store.db.durably(() => {
      store.events.deleteBefore(Number.MAX_SAFE_INTEGER);
      notices.changed();
      return store.rows.deleteExcerpts() + store.nudges.removeExcerptsBefore(Number.MAX_SAFE_INTEGER);
    });
    store.db.scrub();
    return removed;
  }

  /** Waits for the checks of the events so far, so that a reader sees their results. */
  catchUp(longestWait: number): Promise<void> {
    return atMost(longestWait, this.#dispatcher.forEvents.settled(), this.#base.clock);
  }

  /** Resolves when no check is in flight, and all is on disk. */
  async idle(): Promise<void> {
    do await this.#base.store.db.durably(() => this.#dispatcher.all.settled());
    while (!this.#dispatcher.all.isEmpty);
  }

  /** Stops all work. The store stays open: it is the caller's. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#stops.splice(0).map(async (stop) => stop()));
    this.#scheduler.close();
    this.agents.close();
    this.#dispatcher.close();
    await this.#dispatcher.all.settled();
    await this.#base.store.db.durably(() => this.#base.store.ruleStates.flush());
  }
}
