import type { Rule } from "../compile/rule.ts";
import type { Context } from "../core/context.ts";
import { digest } from "../core/digest.ts";
import { SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import type { EventDraft } from "../core/event.ts";
import type { NoticeFinding, Priority } from "../core/finding.ts";
import type { InboxEntry, RuleStats } from "../core/nudge.ts";
import type { Awaitable } from "../core/rule.ts";
import { maskSecrets } from "../secrets/index.ts";
import type { Base, EngineParts, Parent, Unit } from "./base.ts";
import { type Bulletin, Bulletins } from "./bulletins.ts";
import { Checks } from "./checks/checks.ts";
import { Dispatcher } from "./checks/dispatcher.ts";
import { Explainer } from "./checks/explain.ts";
import { type CheckResults, forceChecks, submit } from "./checks/forced.ts";
import { brokenRuleKey } from "./checks/health.ts";
import { runInContext, runtimeOf } from "./checks/perform.ts";
import { OUTSIDER, Registry, type RuleSet } from "./checks/registry.ts";
import { Switchboard } from "./decide/switchboard.ts";
import { clear, withdraw } from "./decide/transition.ts";
import { Actions } from "./deliver/actions.ts";
import { Agents } from "./deliver/agents.ts";
import { inboxEntries } from "./deliver/inbox.ts";
import { Ladder } from "./deliver/ladder.ts";
import { Guards } from "./guards.ts";
import { noticingStalls } from "./intake/doubts.ts";
import { Intake } from "./intake/intake.ts";
import { Tools } from "./intake/tools.ts";
import { Scheduler } from "./jobs/scheduler.ts";
import { HEALTH, ownRules, problemFound } from "./own-rules.ts";
import { atMost, Pending } from "./waiting.ts";

const LONGEST_START = 10 * SECOND;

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
  readonly guards: Guards;
  readonly tools: Tools;
  readonly actions: Actions;
  readonly ladder: Ladder;
  readonly switches: Switchboard;
  readonly explain: Explainer;
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #dispatcher: Dispatcher;
  readonly #scheduler: Scheduler;
  readonly #stops: (() => Awaitable<void>)[] = [];
  #writing: Intake | undefined;

  constructor(parts: EngineParts) {
    const { store, settings, clock, log } = parts;
    const features = [...parts.features, ownRules];
    const base: Base = {
      ...parts,
      clock: noticingStalls(clock, () => this.agents.doubts.stalled()),
      features,
      registry: new Registry(settings, features),
      controls: store.controls,
      bulletins: new Bulletins(store, log),
      work: new Pending(),
      unsaved: new Set(),
      write: (work, awaited) => this.#write(work, awaited),
      writeDurably: (work) => store.db.durably(() => this.#write(work)),
    };
    this.#base = base;
    this.#checks = new Checks(base);
    this.#dispatcher = new Dispatcher(base, this.#checks);
    this.agents = new Agents(base, this.#checks);
    this.actions = new Actions(base, this.#checks);
    this.ladder = new Ladder(base, this.actions);
    this.#scheduler = new Scheduler(base, this.#checks, this.agents, this.ladder.jobs);
    this.guards = new Guards(base, this.#checks);
    this.tools = new Tools(base);
    this.switches = new Switchboard(base, this.#checks);
    this.explain = new Explainer(base, this.#checks, (project) => this.status().projects.includes(project ?? ""));
  }

  /** Picks up where the last run stopped. Call it once, when the first rules are set. */
  resume(): void {
    // Failures are remembered in memory only; a rule that is still broken reports itself again.
    for (const nudge of this.#base.store.nudges.unsent(HEALTH)) {
      if (nudge.status !== "dismissed" && nudge.key.startsWith(brokenRuleKey("")))
        this.#write(() => clear(this.#base, nudge, "Tactful restarted"));
    }
    this.#dispatcher.recover();
    this.agents.resume();
  }

  /** Starts the features' own servers and workers. One that fails or hangs is reported, and harms no other. */
  async startFeatures(): Promise<void> {
    const { features, clock } = this.#base;
    const starts = features.map(async ({ name, start }) => {
      const report = (text?: string): void =>
        this.reportProblem(`feature:${name}`, text && `The ${name} feature ${text}`);
      const cancel = clock.after(LONGEST_START, () => report("is slow to start."));
      try {
        if (start) this.#stops.push(await start(runtimeOf(this.#base, name)));
        report();
      } catch (error) {
        report(`could not start: ${messageOf(error)}`);
      }
      cancel();
    });
    await atMost(LONGEST_START, Promise.allSettled(starts), clock);
  }

  subscribe(subscriber: (bulletin: Bulletin) => void): () => void {
    return this.#base.bulletins.subscribe(subscriber);
  }

  /** Resolves once the event is on disk: true, or false if its id was seen before. Its checks may still be running. */
  emit<Kind extends string>(event: EventDraft<Kind>, parent?: Parent): Promise<boolean> {
    return this.#base.writeDurably((unit) => unit.emit(event as EventDraft, parent));
  }

  /** As `emit`, for a script, which must not pass for a timer, a host or a forge. */
  async emitForScript(event: EventDraft, depth?: number): Promise<boolean> {
    this.#base.registry.requireOwner(event.kind, OUTSIDER);
    return this.emit(event, { origin: "outside", depth });
  }

  /** Runs a feature's code, and resolves once what it wrote is on disk. */
  run<Result>(parent: Parent, work: (context: Context) => Awaitable<Result>, feature?: string): Promise<Result> {
    return runInContext(this.#base, parent, work, feature);
  }

  /** Forces one rule, or all of a project's enabled timer rules. It starts no cooldown and interrupts nobody. */
  check(project: string | undefined, name?: string): Promise<CheckResults> {
    return forceChecks(this.#base, this.#checks, project, name);
  }

  /** Takes a finding that was made outside a check, as if a forced one had returned it. Resolves with its entry. */
  submit(rule: Rule, project: string | undefined, finding: NoticeFinding): Promise<InboxEntry | undefined> {
    return submit(this.#base, rule, project, finding);
  }

  /** With a filter: one project's entries and those of no project. */
  inbox(filter?: { project: string | undefined }): InboxEntry[] {
    return inboxEntries(this.#base, filter);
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

  /** Replaces or removes a set of rules. The failures of a rule that has changed are forgotten. */
  setRules(id: string, set: RuleSet | undefined): void {
    const { registry, bulletins } = this.#base;
    const kept = new Set(set?.rules);
    for (const rule of registry.set(id, set)?.rules ?? []) {
      if (kept.has(rule)) continue;
      this.#checks.stop(({ check }) => check === rule.check);
      this.#checks.health.forget(registry.nameOf(rule));
      this.#write(() =>
        withdraw(this.#base, { rule: HEALTH, key: brokenRuleKey(registry.nameOf(rule)) }, "the rule has changed"),
      );
    }
    bulletins.changed();
  }

  /** Removes a rule's waiting nudges: in one project, or everywhere. */
  withdraw(rule: Rule, project: string | undefined, reason: string): void {
    this.#write(() => withdraw(this.#base, { rule: this.#base.registry.nameOf(rule), project }, reason));
  }

  /** Tells the person once of a fault in Tactful's own set-up. Without a text, the fault is fixed. */
  reportProblem(key: string, text: string | undefined, project?: string, priority?: Priority): void {
    const told = this.#base.store.nudges.unsent(HEALTH, { key });
    if (text === undefined) for (const nudge of told) this.#write(() => clear(this.#base, nudge, "it is fixed"));
    else if (!told.some(({ evidence }) => evidence === digest(maskSecrets(text))))
      void this.emit({ ...problemFound(key, text, priority), project }).catch(() => {});
  }

  /** Tells the person once of a rule that could not be loaded. Replacing the rule takes it back. */
  reportBrokenRule(rule: Rule, project: string | undefined, wasGuard: boolean): void {
    const name = this.#base.registry.nameOf(rule);
    const text = `The rule ${name} is broken${wasGuard ? ", so it stops nothing" : ""}: ${rule.fault}`;
    this.reportProblem(brokenRuleKey(name), text, project, wasGuard ? "normal" : "low");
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
    const { store, bulletins } = this.#base;
    const removed = await this.#base.writeDurably(() => {
      store.events.deleteBefore(Number.MAX_SAFE_INTEGER);
      bulletins.changed();
      return store.rows.deleteExcerpts() + store.nudges.removeExcerptsBefore(Number.MAX_SAFE_INTEGER);
    });
    store.db.scrub();
    return removed;
  }

  /** Waits for the checks of the events so far, so that a reader sees their results. */
  catchUp(longestWait: number): Promise<void> {
    return atMost(longestWait, this.#dispatcher.inFlight.settled(), this.#base.clock);
  }

  /** Resolves when no check or job is in flight, and all is on disk. */
  async idle(): Promise<void> {
    const { store, work } = this.#base;
    do await store.db.durably(() => work.settled());
    while (!work.isEmpty);
  }

  /** Stops all work. The store stays open: it is the caller's. */
  async close(): Promise<void> {
    const { store, work } = this.#base;
    await Promise.allSettled(this.#stops.splice(0).map(async (stop) => stop()));
    for (const part of [this.#scheduler, this.agents, this.#dispatcher, this.#checks]) part.close();
    await work.settled();
    await store.db.durably(() => store.ruleStates.flush());
  }

  #write<Result>(work: (unit: Unit) => Result, awaited?: Pending): Result {
    const [outer, unit] = [this.#writing, new Intake(this.#base)];
    let result: Result;
    try {
      this.#writing = unit;
      result = this.#base.store.db.atomically(() => work(unit));
    } finally {
      this.#writing = outer;
    }
    // Within another write, the rules get the events only once that one has succeeded too.
    for (const trigger of unit.recorded)
      outer ? outer.recorded.push(trigger) : this.#dispatcher.dispatch({ trigger, awaited });
    return result;
  }
}
