import { hash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { messageOf } from "../core/errors.ts";
import { digestOfFile, readUserFile, stampOf } from "../system/files.ts";
import { CODE_FILE, isFile, withImports } from "./imports.ts";
import type { RuleFile } from "./markdown.ts";

export interface SurveyedRule extends RuleFile {
  /** The digest of each file that it is made of, by path. */
  files: Record<string, string>;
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
}

const NOT_A_RULE = /^[._#]|^readme\.|\.(d|test|spec|config)\.[cm]?[jt]s$/i;
const SCRIPT_FILE = /\.(\w*sh|[cm]?[jt]s|py|rb|pl|php|lua|awk)$/i;

/** `root` is where shell rules run, if there is one such place; the scripts that one names then count as its files. */
export function survey(folder: string, root?: string): Survey {
  const [configPath, rulesFolder] = [join(folder, "config.toml"), join(folder, "rules")];
  const places = [configPath, rulesFolder];
  // Stamped before reading, so that a write in between is noticed next time.
  const before = stampOf(places);
  const names = existsSync(rulesFolder) && !isFile(rulesFolder) ? readdirSync(rulesFolder).sort() : [];
  const rules = names
    .filter((name) => !NOT_A_RULE.test(name) && (CODE_FILE.test(name) || /\.(md|markdown)$/i.test(name)))
    .map((name) => surveyRule(join(rulesFolder, name), root));
  const config = existsSync(configPath) ? surveyConfig(configPath) : undefined;

  const files = Object.assign(
    config ? { [configPath]: hash("sha256", config.text) } : {},
    ...rules.map((rule) => rule.files),
  );
  // A new file beside an import can take its place.
  const watched = new Set(
    Object.keys(files).flatMap((file) => (CODE_FILE.test(file) ? [file, dirname(file)] : [file])),
  );
  const after = stampOf(watched);
  return { config, rules, files, isCurrent: () => stampOf(places) === before && stampOf(watched) === after };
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
    if (CODE_FILE.test(path)) return { path, name, files: digests(withImports(path)) };
    const text = readUserFile(path);
    const scripts = root ? scriptsNamedIn(text, root) : [];
    return { path, name, text, files: { ...digests(scripts), [path]: hash("sha256", text) } };
  } catch (error) {
    return { path, name, files: { [path]: "unreadable" }, fault: messageOf(error) };
  }
}

/** Any word of a shell rule's front matter that names a program or a script, whatever its place in the command. */
function scriptsNamedIn(text: string, root: string): string[] {
  const [, frontMatter = ""] = text.split(/^---\s*$/m);
  if (!/\brun\b/i.test(frontMatter)) return [];
  return frontMatter
    .split(/[\s"'`;|&()<>=]+/)
    .map((word) => join(root, word))
    .filter((path) => isFile(path) && (SCRIPT_FILE.test(path) || (statSync(path).mode & 0o111) !== 0));
}
