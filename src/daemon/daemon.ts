import { join } from "node:path";
import { Channels } from "../channels/index.ts";
import type { Rule } from "../compile/rule.ts";
import { ConfigFormat } from "../config/parse.ts";
import { CORE_EVENT_KINDS } from "../core/event.ts";
import { Engine } from "../engine/engine.ts";
import { localMachine, type Machine } from "../engine/machine.ts";
import { FEATURES, sectionsFor } from "../features/index.ts";
import { hosts } from "../hosts/index.ts";
import { askHost } from "../hosts/witness.ts";
import { CODE_FILE } from "../rules/imports.ts";
import { Trust } from "../rules/trust.ts";
import { WorkerRunner } from "../rules/worker/runner.ts";
import { openStore, type Store } from "../store/index.ts";
import { ruleEnvironment } from "../system/child-agents.ts";
import { systemClock } from "../system/clock.ts";
import type { Paths } from "../system/paths.ts";
import { Web } from "../web/index.ts";
import { Answers } from "./agents/answers.ts";
import { Arrivals } from "./agents/arrivals.ts";
import { Callers } from "./callers.ts";
import { ConfigFolders } from "./config-folders.ts";
import { Environments } from "./environments.ts";
import { Roster } from "./faces/face.ts";
import { SettingsBook } from "./settings-book.ts";

/** The rooms, wired together. Routes and commands get this. */
export class Daemon {
  readonly paths: Paths;
  readonly log: (message: string) => void;
  readonly store: Store;
  readonly settings = new SettingsBook(new ConfigFormat(sectionsFor(hosts)));
  readonly environments = new Environments();
  readonly machine: Machine;
  readonly engine: Engine;
  readonly callers: Callers;
  readonly arrivals: Arrivals;
  readonly answers: Answers;
  readonly trust: Trust;
  readonly folders: ConfigFolders;
  readonly channels: Channels;
  readonly web: Web;
  readonly roster = new Roster();
  readonly startedAt = Date.now();
  readonly #runner: WorkerRunner;

  constructor(paths: Paths, log: (message: string) => void) {
    const store = openStore(paths.database);
    const settings = this.settings.for.bind(this.settings);
    this.paths = paths;
    this.log = log;
    this.store = store;
    this.machine = {
      ...localMachine(settings),
      stateFolder: () => paths.state,
      exec: ({ cwd, project, signal, depth }) =>
        this.environments.exec(project, { cwd, signal, env: ruleEnvironment(depth) }),
      prepare: (project) => this.folders.prepare(project),
      answerHost: (conversation, request, answer) => this.answers.give(conversation, request, answer),
      missedIn: (conversation, isPrompted) => askHost(conversation, Date.now(), isPrompted),
    };
    const parts = { store, clock: systemClock, settings, log };
    this.web = new Web(parts);
    this.channels = new Channels({
      ...parts,
      page: this.web,
      engine: () => this.engine,
      stateFolder: paths.state,
      platform: process.platform,
      session: (project) => this.environments.session(project),
      isInEditor: (project) => this.roster.front()?.covers(project) ?? false,
    });
    const engine = new Engine({ ...parts, machine: this.machine, features: FEATURES, outreach: this.channels });
    this.engine = engine;
    this.callers = new Callers(engine, paths, log);
    this.arrivals = new Arrivals(engine, paths, log);
    this.answers = new Answers(engine, (report) => this.arrivals.report(report), log);
    this.trust = new Trust(store);
    this.#runner = new WorkerRunner(join(paths.state, "cache"), () => this.#mayHookNeedWorker());
    this.folders = new ConfigFolders(
      { engine, store, paths, settings: this.settings, trust: this.trust, runner: this.#runner },
      log,
    );
  }

  async start(): Promise<void> {
    const { engine, store } = this;
    engine.resume();
    void this.folders.prepare(undefined);
    this.channels.start();
    this.arrivals.start();
    this.answers.remote.start();
    if (store.damage) engine.reportProblem("database", store.damage.text, undefined, "normal");
    await engine.startFeatures();
  }

  #mayHookNeedWorker(): boolean {
    const isAwaited = ({ to, on, source }: Rule): boolean =>
      CODE_FILE.test(source) && (to === "agent" || CORE_EVENT_KINDS.some((kind) => on.includes(kind)));
    return this.engine.agents.list().some(({ project }) => this.engine.rules(project).some(isAwaited));
  }

  async close(): Promise<void> {
    this.arrivals.close();
    this.channels.close();
    try {
      await this.engine.close();
    } finally {
      this.#runner.close();
      this.store.close();
    }
  }
}
