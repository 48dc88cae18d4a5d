import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUILT_IN, type Rule } from "../compile/rule.ts";
import { Refusal } from "../core/errors.ts";
import type { RuleStatus } from "../engine/checks/explain.ts";
import type { TimedReport } from "../hosts/transcriber.ts";
import { WorkerRunner } from "../rules/worker/runner.ts";
import type { Paths } from "../system/paths.ts";
import { Chronicle, type Entry } from "./chronicle.ts";
import { Player } from "./player.ts";
import { loadSetup } from "./setup.ts";
import { allBuiltInRules, buildStage, type Stage } from "./stage.ts";
import { Transcript, type UnreadableRows } from "./transcript.ts";

export interface ReplayOptions {
  transcript: string;
  paths: Paths;
  cwd: string;
  /** Rules to try, which need not be installed. */
  ruleFiles?: readonly string[];
  /** The replay waits for it, so a slow reader fills no buffer. */
  onEntry(entry: Entry): void | Promise<void>;
  onProgress?(bytes: number, size: number): void;
  warn(message: string): void;
}

export interface Summary {
  host: string;
  rows: number;
  prompts: number;
  /** All that the model would have read, envelopes included. */
  tokens: number;
  requests: number;
  /** The user's rules that ran, and the built-in ones that had something to say. */
  rules: ({ rule: string; checks: number } & ReturnType<Chronicle["totalsOf"]>)[];
  notReplayed: { rule: string; reason: string }[];
  unreadable: UnreadableRows;
}

/** Runs the rules over a transcript. It writes nothing outside a temporary folder, which it removes. */
export async function replay(options: ReplayOptions): Promise<Summary> {
  const transcript = new Transcript(options.transcript);
  const reports = transcript.reports((bytes) => options.onProgress?.(bytes, transcript.size));
  const { value: first } = await reports.next();
  if (!first) {
    const [row] = transcript.unreadable.first;
    const cause = row ? ` Line ${row.line} cannot be read: ${row.reason}.` : "";
    throw new Refusal(`${transcript.path} holds no turn of a conversation.${cause}`);
  }

  const scratch = mkdtempSync(join(tmpdir(), "tactful-replay-"));
  const runner = new WorkerRunner(join(scratch, "cache"), () => true);
  const cleanUp = (): void => {
    runner.close();
    rmSync(scratch, { recursive: true, force: true });
  };
  process.once("exit", cleanUp);
  try {
    const { paths, cwd, ruleFiles = [], warn } = options;
    const places = [cwd, first.report.cwd ?? cwd];
    const setup = await loadSetup({ paths, places, ruleFiles, builtIn: allBuiltInRules(), runner, scratch });
    if (setup.untrusted) warn(`${setup.untrusted} is left out until you run \`tactful trust\` there.`);
    const stage = await buildStage(setup, first, { scratch, log: warn });
    try {
      const totals = await perform(stage, setup.rules, first, reports, options.onEntry);
      return { host: first.report.host, rows: transcript.rows, ...totals, unreadable: transcript.unreadable };
    } finally {
      await stage.engine.close();
      stage.store.close();
    }
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
    await reports.return(undefined);
  }
}

async function perform(
  stage: Stage,
  loaded: readonly Rule[],
  first: TimedReport,
  rest: AsyncIterable<TimedReport>,
  onEntry: ReplayOptions["onEntry"],
): Promise<Omit<Summary, "host" | "rows" | "unreadable">> {
  const { engine, clock, store, fence } = stage;
  const chronicle = new Chronicle(engine);
  const player = new Player(engine, clock, first.report);
  const flush = async (): Promise<void> => {
    for (const entry of chronicle.take()) await onEntry(entry);
  };
  await player.play(first);
  for await (const report of rest) {
    await player.play(report);
    await flush();
  }
  await player.end();
  for (const nudge of store.nudges.withStatus("queued")) chronicle.noteUndelivered(nudge, clock.now());
  await flush();

  const summary = { prompts: chronicle.prompts, tokens: player.tokens, requests: 0, rules: [], notReplayed: [] };
  const { rules, notReplayed }: Pick<Summary, "rules" | "notReplayed"> = summary;
  const conditional = new Set(loaded.filter(({ condition, after }) => condition || after > 1).map(({ name }) => name));
  for (const status of engine.explain.rules(undefined)) {
    const { name: rule, source } = status;
    const checks = fence.checks.get(rule) ?? 0;
    const totals = chronicle.totalsOf(rule);
    const reason = whyNotReplayed(status, fence.stopped.get(rule), checks, conditional.has(rule));
    if (reason) notReplayed.push({ rule, reason });
    if (totals.said + totals.heldBack > 0 || (source !== BUILT_IN && !reason)) rules.push({ rule, checks, ...totals });
    summary.requests += totals.requests;
  }
  return summary;
}

/** Built-in rules that are off, or that wait for an editor or a forge, would only be noise here. */
function whyNotReplayed(
  status: RuleStatus,
  stopped: string | undefined,
  checks: number,
  isConditional: boolean,
): string | undefined {
  const { source, enabled, error, trigger, on } = status;
  if (stopped) return checks > 0 ? `${stopped}, so it ran for only a part of the transcript` : stopped;
  if (source === BUILT_IN || checks > 0) return undefined;
  if (error) return `it is broken: ${error}`;
  if (!enabled) return "it is disabled";
  if (trigger === "manual") return "it runs only by hand";
  if (isConditional) return "nothing in the transcript met its conditions";
  return trigger === "event" ? `the transcript gave it no ${on.join(" or ")} event` : "its timer never came round";
}
