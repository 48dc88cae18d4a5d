import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { messageOf, Refusal } from "../../core/errors.ts";
import { CORE_EVENT_KINDS } from "../../core/event.ts";
import { isFile, readUserFile } from "../../system/files.ts";
import { parseMarkdownRule } from "../markdown.ts";
import { convertHookifyRule } from "./convert.ts";
import { readHookifyRule } from "./read.ts";

export interface ImportReport {
  imported: { from: string; rule: string; path: string; notes: string[] }[];
  skipped: { from: string; reason: string }[];
}

const HOOKIFY_FILE = /^hookify\.(.*)\.local\.md$/i;

/**
 * Converts the files in `source`, or in its `.claude`, into rules in `folder`. It overwrites no file, and takes none
 * of the `reserved` names, whose rules it would replace.
 */
export function importHookify(source: string, folder: string, reserved: readonly string[]): ImportReport {
  const files = [join(source, ".claude"), source].flatMap((place) =>
    namesIn(place).flatMap((name) => (HOOKIFY_FILE.test(name) ? join(place, name) : [])),
  );
  if (files.length === 0) throw new Refusal(`There is no hookify.*.local.md in ${source}, or in its .claude folder.`);
  const report: ImportReport = { imported: [], skipped: [] };
  const used = new Set<string>();
  for (const from of files) {
    try {
      const original = readHookifyRule(readUserFile(from));
      // Two files may give one name, and hookify runs both.
      const stem = HOOKIFY_FILE.exec(parse(from).base)?.[1] ?? "";
      const names = [original.fields.name || stem, stem, `hookify-${stem}`].map(asRuleName);
      const rule = names.find((name) => name !== "" && !used.has(name.toLowerCase()) && !reserved.includes(name));
      if (rule === undefined) throw new Refusal("Its name is taken.");
      used.add(rule.toLowerCase());
      const { markdown, notes } = convertHookifyRule(original);
      report.imported.push({ from, rule, path: write(folder, rule, markdown), notes });
    } catch (error) {
      report.skipped.push({ from, reason: messageOf(error) });
    }
  }
  return report;
}

function write(folder: string, name: string, markdown: string): string {
  const path = join(folder, `${name}.md`);
  try {
    parseMarkdownRule(markdown, { path: "", name }, { kinds: CORE_EVENT_KINDS, hosts: [] });
  } catch (error) {
    throw new Refusal(`It would not load: ${messageOf(error).replace(/^:\d+: /, "")}`);
  }
  const twin = namesIn(folder).find((file) => parse(file).name.toLowerCase() === name.toLowerCase());
  if (twin) {
    const isSame = isFile(path) && readUserFile(path) === markdown;
    throw new Refusal(isSame ? "It was imported before." : `${join(folder, twin)} exists already, and stays as it is.`);
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, markdown, { flag: "wx" });
  return path;
}

function namesIn(folder: string): string[] {
  return existsSync(folder) && !isFile(folder) ? readdirSync(folder).sort() : [];
}

/** Empty if nothing is left that a rule's file could be named. */
function asRuleName(written: string): string {
  return written
    .replace(/[^\p{L}\p{N}_]+/gu, "-")
    .replace(/^[-_]+|-+$|^readme$/gi, "")
    .slice(0, 60);
}
