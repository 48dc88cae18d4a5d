import { copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Rule } from "../compile/rule.ts";
import { ConfigFormat } from "../config/parse.ts";
import { Refusal } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { EVENT_KINDS, sectionsFor } from "../features/index.ts";
import { hosts } from "../hosts/index.ts";
import { RuleFolder } from "../rules/folder.ts";
import { RULE_FILE, type Survey, type SurveyedRule, survey, surveyRule } from "../rules/survey.ts";
import { Trust } from "../rules/trust.ts";
import type { WorkerRunner } from "../rules/worker/runner.ts";
import { openStore, type Store } from "../store/index.ts";
import { isFile, stampOf } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";
import { findProject } from "../system/projects.ts";

export interface SetupRequest {
  paths: Paths;
  /** The first of these folders that is in a project names the project whose rules count. */
  places: string[];
  /** Rules to try, which need not be installed. */
  ruleFiles: readonly string[];
  builtIn: readonly Rule[];
  runner: WorkerRunner;
  /** A private folder that the caller removes. */
  scratch: string;
}

export interface Setup {
  settings: Settings;
  /** One of each name. */
  rules: Rule[];
  /** What `enable` and `disable` have set, and the rules to try, which are on. */
  switches: Map<string, boolean | undefined>;
  /** A project's folder that was left out. */
  untrusted?: string;
}

const COPY_ATTEMPTS = 5;

/** The config and the rules that the daemon would use, read without it. */
export async function loadSetup(request: SetupRequest): Promise<Setup> {
  const { paths, places, builtIn, runner } = request;
  const format = new ConfigFormat(sectionsFor(hosts));
  const trial = request.ruleFiles.map(surveyTrial);
  const names = [...builtIn, ...trial].map(({ name }) => name);
  const layerOf = ({ config, rules }: Survey, restricted: boolean): Record<string, unknown> => {
    names.push(...rules.map(({ name }) => name));
    if (config?.fault) throw new Refusal(config.fault);
    return config ? format.parse(config.text, config.path, { ruleNames: names, restricted }) : {};
  };

  const user = survey(dirname(paths.config));
  const layers = [layerOf(user, false)];
  const { root_markers } = format.merge(layers);
  const project = places.map((place) => findProject(place, root_markers)).find(Boolean);
  const { switches, trusted, untrusted } = withCopyOfState(request, (store) => ({
    switches: new Map(store.controls.switches.rules.map(([name, { enabled }]) => [name, enabled])),
    ...surveyProject(project, paths, new Trust(store)),
  }));
  if (trusted) layers.push(layerOf(trusted, true));

  const tried = await load(trial, runner);
  for (const { name, fault } of tried) {
    if (fault) throw new Refusal(fault);
    switches.set(name, true);
  }
  const rules = [
    ...builtIn,
    ...(await load(user.rules, runner)),
    ...(await load(trusted?.rules ?? [], runner)),
    ...tried,
  ];
  const byName = new Map(rules.map((rule) => [rule.name, rule]));
  return { settings: format.merge(layers), rules: [...byName.values()], switches, untrusted };
}

function surveyTrial(file: string): SurveyedRule {
  if (!isFile(file)) throw new Refusal(`There is no rule file ${file}.`);
  if (!RULE_FILE.test(file)) throw new Refusal(`${file} is not a .ts, .js or .md file.`);
  return surveyRule(resolve(file), undefined);
}

function surveyProject(
  project: string | undefined,
  paths: Paths,
  trust: Trust,
): { trusted?: Survey; untrusted?: string } {
  if (project === undefined) return {};
  const folder = join(project, ".tactful");
  const isEmpty = !["config.toml", "rules"].some((name) => existsSync(join(folder, name)));
  if (isEmpty || folder === dirname(paths.config)) return {};
  const found = trust.wasEverGiven(project) ? survey(folder, project) : undefined;
  return found && trust.covers(project, found) ? { trusted: found } : { untrusted: folder };
}

/** Even a reader writes beside a SQLite database, so it is a copy that gets opened. */
function withCopyOfState<Result>({ paths, scratch }: SetupRequest, read: (store: Store) => Result): Result {
  const folder = mkdtempSync(join(scratch, "state-"));
  const copy = join(folder, "copy.db");
  const suffixes = ["", "-wal"];
  const stamp = (): string => stampOf(suffixes.map((suffix) => paths.database + suffix));
  for (let attempt = 0, before = ""; attempt < COPY_ATTEMPTS && before !== stamp(); attempt++) {
    before = stamp();
    for (const suffix of suffixes) {
      if (existsSync(paths.database + suffix)) copyFileSync(paths.database + suffix, copy + suffix);
      else rmSync(copy + suffix, { force: true });
    }
  }
  const store = openStore(existsSync(copy) ? copy : undefined);
  try {
    return read(store);
  } finally {
    store.close();
    rmSync(folder, { recursive: true });
  }
}

async function load(files: readonly SurveyedRule[], runner: WorkerRunner): Promise<Rule[]> {
  let loaded: Rule[] = [];
  await new RuleFolder(runner, { kinds: EVENT_KINDS, hosts }, (rules) => {
    loaded = rules;
  }).update(files);
  return loaded;
}
