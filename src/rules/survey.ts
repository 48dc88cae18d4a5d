import { hash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { messageOf } from "../core/errors.ts";
import { digestOfFile, isFile, readUserFile, stampOf } from "../system/files.ts";
import { CODE_FILE, type Ingredients, withImports } from "./imports.ts";
import { frontMatterOf } from "./markdown.ts";
import type { RuleFile } from "./vocabulary.ts";

export interface SurveyedRule extends RuleFile {
  /** The digest of each file that it is made of, by path. */
  files: Record<string, string>;
  /** Paths where another of its files could still appear. */
  sought?: string[];
  /** A Markdown rule's text, as it was when its digest was taken. */
  text?: string;
  /** Why it cannot be read. */
  fault?: string;
}

/** What a folder of config and rules holds. Taking one runs none of it. */
export interface Survey {
  config?: { path: string; text: string; fault?: string };
  rules: SurveyedRule[];
  /** Digests by path, of the config, the rules and what they import. */
  files: Record<string, string>;
  /** Whether the survey still holds. It costs one `stat` for each file. */
  isCurrent(): boolean;
  /** The same for all but the rule files that lie in the folder itself, where a watch on it sees them change. */
  surroundingsHold(): boolean;
}

export const RULE_FILE = /\.([cm]?[jt]s|md|markdown)$/i;

const NOT_A_RULE = /^[._#]|^readme\.|\.(d|test|spec|config)\.[cm]?[jt]s$/i;
const SCRIPT_FILE = /\.(\w*sh|[cm]?[jt]s|py|rb|pl|php|lua|awk)$/i;
const INTERPRETER = /(^|\/)((ba|da|k|z|fi)?sh|source|node|python[\d.]*|ruby|perl|php|lua)$/;

/** `root` is where shell rules run, if there is one such place; the scripts that one names then count as its files. */
export function survey(folder: string, root?: string): Survey {
  const [configPath, rulesFolder] = [join(folder, "config.toml"), join(folder, "rules")];
  // Stamped before reading, so that a write in between is noticed next time.
  const placesHold = watch([configPath, rulesFolder]);
  const entries =
    existsSync(rulesFolder) && !isFile(rulesFolder) ? readdirSync(rulesFolder, { withFileTypes: true }) : [];
  const paths = entries
    .map(({ name }) => name)
    .sort()
    .filter((name) => !NOT_A_RULE.test(name) && RULE_FILE.test(name))
    .map((name) => join(rulesFolder, name));
  const rulesHold = watch(paths);
  const linksHold = watch(
    entries
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(rulesFolder, name))
      .filter((path) => paths.includes(path)),
  );
  const rules = paths.map((path) => surveyRule(path, root));
  const config = existsSync(configPath) ? surveyConfig(configPath) : undefined;

  const files = Object.assign(
    config ? { [configPath]: hash("sha256", config.text) } : {},
    ...rules.map((rule) => rule.files),
  );
  // A new file beside an import can take its place.
  const others = new Set([
    ...Object.keys(files).flatMap((file) => (CODE_FILE.test(file) ? [file, dirname(file)] : [file])),
    ...rules.flatMap(({ sought = [] }) => sought),
  ]);
  for (const path of paths) others.delete(path);
  const othersHold = watch(others);
  return {
    config,
    rules,
    files,
    isCurrent: () => placesHold() && rulesHold() && othersHold(),
    surroundingsHold: () => placesHold() && linksHold() && othersHold(),
  };
}

/** Returns the way to ask whether these are still as they are now. */
function watch(paths: Iterable<string>): () => boolean {
  const stamp = stampOf(paths);
  return () => stampOf(paths) === stamp;
}

function surveyConfig(path: string): Survey["config"] {
  try {
    return { path, text: readUserFile(path) };
  } catch (error) {
    return { path, text: "", fault: messageOf(error) };
  }
}

export function surveyRule(path: string, root: string | undefined): SurveyedRule {
  const { name } = parse(path);
  const digests = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.map((file) => [file, digestOfFile(file)]));
  try {
    if (CODE_FILE.test(path)) {
      const { files, sought } = withImports(path);
      return { path, name, files: digests(files), sought };
    }
    const text = readUserFile(path);
    const { files = [], sought } = root ? scriptsNamedIn(text, root) : {};
    return { path, name, text, files: { ...digests(files), [path]: hash("sha256", text) }, sought };
  } catch (error) {
    return { path, name, files: { [path]: "unreadable" }, fault: messageOf(error) };
  }
}

/** Any word of a shell rule's front matter that names a program or a script, whatever its place in the command. */
function scriptsNamedIn(text: string, root: string): Ingredients {
  const frontMatter = frontMatterOf(text);
  const words = /\brun\b/i.test(frontMatter) ? frontMatter.split(/[\s"'`;|&()<>=]+/) : [];
  const paths = words.map((word) => join(root, word));
  const isScript = (path: string, index: number): boolean =>
    SCRIPT_FILE.test(path) || INTERPRETER.test(words[index - 1] ?? "") || (statSync(path).mode & 0o111) !== 0;
  return {
    files: paths.filter((path, index) => isFile(path) && isScript(path, index)),
    sought: paths.filter((path) => !existsSync(path)),
  };
}
