import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { messageOf, Refusal } from "../../core/errors.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { plural, printable, printableLines } from "../../core/text.ts";
import { libraryFiles } from "../../system/libraries.ts";
import { resolvePaths } from "../../system/paths.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, print, say, shortPath, show, warn } from "../output.ts";
import { READY_MADE } from "../ready-made.ts";
import { linkTypes, writeRule } from "../scaffold.ts";
import { warnOfIgnoredRules } from "./inbox.ts";
import { registerList } from "./rules.ts";

interface FolderOption {
  project?: boolean;
}

const PROJECT_OPTION = ["--project", "use this project's .tactful/rules, not your own folder"] as const;

export function registerRule(program: Command): void {
  const rule = program.command("rule").description("list rules, and write and test your own");
  registerList(rule);

  rule
    .command("new <name>")
    .description("write a working rule to start from: in TypeScript, or in Markdown as <name>.md")
    .option("--from <example>", "copy one of the examples")
    .option(...PROJECT_OPTION)
    .option(...JSON_OPTION)
    .action(async (written: string, options: JsonOption & FolderOption & { from?: string }) => {
      // A ready-made rule that is not in use gives way to the person's own of that name.
      const taken = (await call("list", {})).flatMap(({ name, source, enabled }) =>
        source === "built-in" && !enabled && Object.hasOwn(READY_MADE, name) ? [] : name,
      );
      const files = writeRule({ written, example: options.from, folder: await rulesFolder(options), taken });
      show(options, files, ({ rule, test }) => [
        printable(`Wrote ${shortPath(rule)}. ${options.project ? "It counts after `tactful trust`." : "It is on."}`),
        ...(test ? [printable(`Wrote ${shortPath(test)}. Run it with \`tactful rule test${flagOf(options)}\`.`)] : []),
        "`tactful replay` shows what it would have said in an earlier conversation.",
      ]);
    });

  rule
    .command("test [file...]")
    .description("run the given test files, or every *.test.ts beside your rules")
    .option(...PROJECT_OPTION)
    .action(async (files: string[], options: FolderOption) =>
      runTests(files.length > 0 ? files.map((file) => resolve(file)) : testsIn(await rulesFolder(options))),
    );

  rule
    .command("try")
    .description("say which rules a command, a path or a prompt would meet; nothing runs")
    .option("--command <line>", "a shell command that an agent asks to run")
    .option("--path <file>", "a file that an agent edits or reads")
    .option("--prompt <text>", "a prompt of yours")
    .option("--text <text>", "with --path: what the edit writes")
    .option("--tool <name>", "the host's name for the tool, for rules that go by it")
    .option("--host <name>", "the host, for rules that go by it")
    .option(...JSON_OPTION)
    .action(tryRules);

  rule
    .command("import")
    .description("turn another tool's rules into rule files")
    .command("hookify [dir]")
    .description("convert the .claude/hookify.*.local.md files of this project, or of that folder")
    .option(...PROJECT_OPTION)
    .option(...JSON_OPTION)
    .action(importFromHookify);

  rule
    .command("types")
    .description("let editors find Tactful's types from the rules folder, after a clone or a reinstall")
    .option(...PROJECT_OPTION)
    .action(async (options: FolderOption) => {
      const folder = await rulesFolder(options);
      linkTypes(folder);
      say(`The rules in ${shortPath(folder)} now type-check against this installation.`);
    });
}

type Occasion = Partial<Record<"command" | "path" | "prompt" | "text" | "tool" | "host", string>>;

async function tryRules({ json, ...occasion }: JsonOption & Occasion): Promise<void> {
  if ((occasion.command ?? occasion.path ?? occasion.prompt) === undefined) {
    throw new Refusal("Say what to try, with --command, --path or --prompt.");
  }
  const all = await call("rule.try", { ...occasion, folder: process.cwd(), home: homedir() });
  const rules = await call("list", {});
  const inForce = new Set(rules.flatMap(({ name, enabled, snoozedUntil }) => (enabled && !snoozedUntil ? name : [])));
  const met = all.filter(({ rule }) => inForce.has(rule));
  const linesOf = ({ rule, verdict, on, text, hasCheck }: (typeof met)[number]): string[] => [
    `${paint("bold", rule)}: ${verdict ?? printable(`on ${on}`)}${hasCheck ? ", if its check finds something" : ""}`,
    ...(text ? [printableLines(text).replace(/^/gm, "  ")] : []),
  ];
  show({ json }, met, () => (met.length > 0 ? met.flatMap(linesOf) : ["No rule would fire."]));
  const status = await call("status", {});
  for (const { name, source, state, error } of rules) {
    const isHeld =
      status.enabled && source !== "built-in" && !inForce.has(name) && all.some(({ rule }) => rule === name);
    if (state === "broken") warn(`The rule ${name} is broken: ${error}`);
    else if (isHeld) warn(`The rule ${name} would meet this, but is ${state}.`);
  }
  warnOfIgnoredRules(status);
}

async function importFromHookify(dir: string | undefined, options: JsonOption & FolderOption): Promise<void> {
  const { importHookify } = await import("../../rules/hookify/index.ts");
  const folder = await rulesFolder(options);
  const source = dir ?? (existsSync(".claude") ? "." : ((await call("status", {})).project ?? "."));
  const builtIn = (await call("list", {})).flatMap(({ name, source }) => (source.startsWith("/") ? [] : name));
  const reach = options.project ? "They count after `tactful trust`." : "They count now, in all your projects.";
  show(options, importHookify(resolve(source), folder, builtIn), ({ imported, skipped }) =>
    [
      ...imported.flatMap(({ path, notes }) => [`Wrote ${shortPath(path)}`, ...notes.map((note) => `  ${note}`)]),
      ...skipped.flatMap(({ from, reason }) => [`Left out ${shortPath(from)}`, `  ${reason}`]),
      `Imported ${imported.length} of ${plural(imported.length + skipped.length, "rule")}.`,
      ...(imported.length > 0 ? [`${reach} Turn hookify off, or both will speak.`] : []),
    ].map(printable),
  );
}

function flagOf({ project }: FolderOption): string {
  return project ? " --project" : "";
}

async function rulesFolder(options: FolderOption): Promise<string> {
  if (!options.project) return resolvePaths().rules;
  const { project } = await call("status", {});
  if (project === null) throw new Refusal("This folder is not in a project: no git work tree or root marker holds it.");
  return join(project, ".tactful", "rules");
}

function testsIn(folder: string): string[] {
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => /\.test\.[cm]?[jt]s$/.test(file)) : [];
  if (files.length === 0) throw new Refusal(`${folder} has no *.test.ts file. \`tactful rule new\` writes one.`);
  return files.sort().map((file) => join(folder, file));
}

/** A test file is a script, and it fails by throwing. */
async function runTests(files: string[]): Promise<void> {
  const { createJiti } = await import("jiti");
  const jiti = createJiti(import.meta.url, {
    fsCache: false,
    alias: libraryFiles(),
    virtualModules: { tactful: { defineRule, defineTable } },
  });
  Object.assign(globalThis, { defineRule, defineTable });
  for (const file of files) {
    try {
      if (!existsSync(file)) throw new Refusal("There is no such file.");
      await jiti.import(file);
      print(`${paint("green", "pass")}  ${printable(shortPath(file))}`);
    } catch (error) {
      print(
        `${paint("red", "FAIL")}  ${printable(shortPath(file))}`,
        printableLines(messageOf(error)).replace(/^/gm, "      "),
      );
      process.exitCode = 1;
    }
  }
}
