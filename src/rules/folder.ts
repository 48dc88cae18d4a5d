import { type Rule, unloadableRule } from "../compile/rule.ts";
import { digest } from "../core/digest.ts";
import { messageOf } from "../core/errors.ts";
import { loadCodeRule } from "./code.ts";
import { parseMarkdownRule } from "./markdown.ts";
import type { SurveyedRule } from "./survey.ts";
import type { Vocabulary } from "./vocabulary.ts";
import type { WorkerRunner } from "./worker/runner.ts";

interface Loaded {
  version: string;
  /** Absent while it loads, and for a file that only other rules import. */
  rule?: Rule;
  loading?: Promise<void>;
}

/** The rules of one folder. Only a file that has changed is loaded again. */
export class RuleFolder {
  readonly #runner: WorkerRunner;
  readonly #vocabulary: Vocabulary;
  readonly #publish: (rules: Rule[]) => void;
  #loaded = new Map<string, Loaded>();

  /** `publish` gets the whole set: at once, and again as each rule with code finishes loading. */
  constructor(runner: WorkerRunner, vocabulary: Vocabulary, publish: (rules: Rule[]) => void) {
    this.#runner = runner;
    this.#vocabulary = vocabulary;
    this.#publish = publish;
  }

  /** Returns a promise only while code is loading. */
  update(files: readonly SurveyedRule[]): Promise<unknown> | undefined {
    const previous = this.#loaded;
    const firstByName = new Map(files.toReversed().map((file) => [file.name, file]));
    const versions = files.map((file) => {
      const twin = firstByName.get(file.name);
      const fault = twin === file ? file.fault : `${file.path}: ${twin?.path} has the same name.`;
      return { ...file, fault, version: digest([file.files, fault]) };
    });
    const changed = versions.filter(({ path, version }) => previous.get(path)?.version !== version);
    for (const { path, text } of changed) if (text === undefined) this.#runner.refresh(path);
    this.#loaded = new Map(
      versions.map((file) => [
        file.path,
        changed.includes(file) ? this.#load(file, files) : (previous.get(file.path) as Loaded),
      ]),
    );
    this.#publishAll();
    const loading = [...this.#loaded.values()].flatMap((loaded) => loaded.loading ?? []);
    return loading.length > 0 ? Promise.all(loading) : undefined;
  }

  #load(file: SurveyedRule & { version: string }, all: readonly SurveyedRule[]): Loaded {
    const { path, name, text, fault, version } = file;
    const broken = (error: unknown): Rule => unloadableRule(name, path, messageOf(error));
    if (fault !== undefined) return { version, rule: broken(fault) };
    if (text !== undefined) {
      try {
        return { version, rule: parseMarkdownRule(text, file, this.#vocabulary) };
      } catch (error) {
        return { version, rule: broken(error) };
      }
    }
    const isImported = all.some((other) => other.path !== path && path in other.files);
    const loaded: Loaded = { version };
    loaded.loading = loadCodeRule(file, this.#runner, this.#vocabulary)
      .then(
        (rule) => rule ?? (isImported ? undefined : broken(`${path}: It needs "export default defineRule({ … })".`)),
        broken,
      )
      .then((rule) => {
        Object.assign(loaded, { rule, loading: undefined });
        this.#publishAll();
      });
    return loaded;
  }

  #publishAll(): void {
    this.#publish([...this.#loaded.values()].flatMap(({ rule }) => rule ?? []));
  }
}
