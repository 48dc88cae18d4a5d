import { once } from "node:events";
import type { Command } from "commander";
import { plural, printable, printableJson, printableLines } from "../../core/text.ts";
import type { Entry, Fate } from "../../replay/chronicle.ts";
import type { Summary } from "../../replay/index.ts";
import { resolvePaths } from "../../system/paths.ts";
import { JSON_OPTION, type JsonOption, paint, print, warn } from "../output.ts";
import { Progress } from "../progress.ts";
import { table } from "../table.ts";

/** Gives the lines to print as the timeline streams past. */
interface Printer {
  entry(entry: Entry): string[];
  summary(summary: Summary): string[];
}

const LANDMARKS = {
  interrupted: "the turn is interrupted",
  failed: "the turn fails",
  compacted: "the context is compacted",
};
const COLOURS = {
  said: "green",
  denied: "red",
  asked: "yellow",
  warned: "yellow",
  held: "yellow",
  dropped: "yellow",
  cleared: "dim",
  broken: "red",
} as const;
const INDENT = " ".repeat(12);

export function registerReplay(program: Command): void {
  program
    .command("replay [transcript]")
    .description(
      "show what the rules would have said in a Claude Code, Codex or pi transcript, or in one of this project's latest; nothing is sent or saved",
    )
    .option("--rule <file>", "also try this rule file; give it once for each", (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option(...JSON_OPTION)
    .action(async (given: string | undefined, options: JsonOption & { rule?: string[] }) => {
      const transcript = given ?? (await (await import("../choose-transcript.ts")).chooseTranscript(options));
      if (transcript === undefined) return;
      const { replay } = await import("../../replay/index.ts");
      const printer = options.json ? jsonPrinter() : textPrinter();
      const progress = new Progress();
      // Exiting, unlike being killed, removes the temporary folder.
      process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
      const summary = await replay({
        ...{ transcript, paths: resolvePaths(), cwd: process.cwd(), ruleFiles: options.rule, warn },
        onProgress: (bytes, size) => progress.update(bytes, size),
        async onEntry(entry) {
          progress.clear();
          print(...printer.entry(entry));
          if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
        },
      }).finally(() => progress.clear());
      print(...printer.summary(summary));
    });
}

/** One JSON document, with an entry on each line. */
function jsonPrinter(): Printer {
  const opening = '{"timeline":[';
  let isOpen = false;
  return {
    entry(entry) {
      const lines = isOpen ? [`,${printableJson(entry)}`] : [opening, ` ${printableJson(entry)}`];
      isOpen = true;
      return lines;
    },
    summary: (summary) => [`${isOpen ? "" : opening}],${printableJson(summary, 2).slice(1)}`],
  };
}

function textPrinter(): Printer {
  let day = "";
  return {
    entry(entry) {
      const date = new Date(entry.at);
      const heading = date.toDateString() === day ? [] : [paint("bold", date.toDateString())];
      day = date.toDateString();
      const [first, ...others] = renderEntry(entry);
      return [...heading, `${paint("dim", date.toTimeString().slice(0, 8))}  ${first}`, ...others];
    },
    summary: renderSummary,
  };
}

function renderEntry(entry: Entry): string[] {
  if ("rule" in entry) return renderVerdict(entry);
  return [entry.type === "prompt" ? paint("cyan", `> ${entry.text}`) : paint("dim", LANDMARKS[entry.type])];
}

function renderVerdict({ type, rule, to, text, reason, tokens }: Fate): string[] {
  const what = type === "said" ? `said to ${to === "agent" ? "the agent" : "you"}` : type;
  const cost = tokens ? ` (${plural(tokens, "token")})` : "";
  const words = text ? printableLines(text).split("\n") : [];
  return [
    `${paint("bold", rule)} ${paint(COLOURS[type], what)}: ${printable(reason)}${cost}`,
    ...words.map((line) => INDENT + (type === "said" ? line : paint("dim", line))),
  ];
}

function renderSummary({ host, rows, prompts, tokens, requests, rules, notReplayed, unreadable }: Summary): string[] {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", paint("bold", title), ...lines.map((line) => `  ${line}`)] : [];
  const rounded = (value: number): number => Math.round(value * 10) / 10;
  const heading = ["RULE", "CHECKS", "SAID", "HELD BACK", "TOKENS", "REQUESTS"].map((title) => paint("dim", title));
  const figures = rules.map((row) => [
    printable(row.rule),
    ...[row.checks, row.said, row.heldBack, row.tokens, rounded(row.requests)].map(String),
  ]);
  const unlisted = unreadable.count - unreadable.first.length;
  return [
    "",
    ...(rules.length > 0 ? table([heading, ...figures]) : ["No rule would have spoken."]),
    ...section("Not replayed", table(notReplayed.map(({ rule, reason }) => [printable(rule), printable(reason)]))),
    ...section(`${plural(unreadable.count, "row")} could not be read`, [
      ...unreadable.first.map(({ line, reason }) => `line ${line}: ${reason}`),
      ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
    ]),
    "",
    `Replayed ${plural(prompts, "prompt")} in ${plural(rows, "row")} of ${host}. The rules would have spent about ` +
      `${plural(tokens, "token")}, with envelopes, and ${plural(rounded(requests), "extra model request")}.`,
  ];
}
