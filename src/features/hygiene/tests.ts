import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import type { Context, Services } from "../../core/context.ts";
import { Refusal } from "../../core/errors.ts";
import type { Event, Origin } from "../../core/event.ts";
import { defineCommand, defineListener } from "../../core/feature.ts";
import type { Action } from "../../core/finding.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { clip, plural, printable } from "../../core/text.ts";
import { findProject } from "../../system/projects.ts";
import { type Deeds, judgeRun } from "./agent-commands.ts";
import { fileKinds } from "./files.ts";
import { testSettings } from "./settings.ts";

interface TestRecord {
  /** Source writes since the tests last passed, or ran with an unknown result. */
  writes: number;
  passes: number;
  /** Runs with an unknown result since the last pass. */
  unknownRuns?: number;
  /** When `writes` last returned to zero. */
  passedAt?: number;
  /** The latest run whose result is known failed. */
  failing: boolean;
}

/** By the project's root. */
export const testRecords = defineTable<TestRecord>("test_records");

function recordOf(context: Context): TestRecord {
  return context.table(testRecords).get(context.project ?? "") ?? { writes: 0, passes: 0, failing: false };
}

function update(context: Context, change: Partial<TestRecord>): void {
  if (context.project) context.table(testRecords).put(context.project, { ...recordOf(context), ...change });
}

function announcePass(context: Context, origin?: Origin): void {
  const { project } = context;
  context.emit({
    kind: "tests.passed",
    project,
    ...(origin && { origin }),
    data: { fixed: recordOf(context).failing },
  });
}

export const countSourceWrites = defineRule({
  name: "count_source_writes",
  label: "Source writes",
  description: "Counts writes to source files, for tests_stale.",
  on: "file.written",
  priority: "none",
  async check(context) {
    const { origin, at, data } = context.event;
    if (origin === "replay") return;
    const isSource = typeof data.path === "string" && (data.source ?? fileKinds(context).isSource(data.path));
    if (!isSource || (await context.git.isIgnored(data.path))) return context.explain("the file is not source");
    const { writes, passedAt = 0 } = recordOf(context);
    // A pass is recorded at once, so it can overtake the writes that came before it.
    if (at >= passedAt) update(context, { writes: writes + 1 });
  },
});

const MARK_TESTED: Action = { id: "tested", label: "Mark as tested", handler: "tested" };

export const testsStale = defineRule({
  name: "tests_stale",
  label: "Stale tests",
  description: "Source was written many times since the tests last passed (tests.remind_after_writes).",
  every: "1m",
  cooldown: "20m",
  priority: "low",
  between_turns: true,
  check(context) {
    const { command, remind_after_writes } = context.settings(testSettings);
    const { writes, passes, unknownRuns, failing } = recordOf(context);
    if (writes < remind_after_writes)
      return context.explain(`${writes} of ${remind_after_writes} source writes so far`);
    const sincePass = passes > 0 ? "since the tests last passed" : "and no passing test run yet";
    const since = unknownRuns && !failing ? "since the tests last ran" : sincePass;
    return {
      text: `${plural(writes, "source write")} ${since}.${failing ? " The last run did not pass." : ""}`,
      evidence: unknownRuns ? [passes, unknownRuns] : passes,
      actions: command === undefined ? [MARK_TESTED] : [runAction(command, context.root), MARK_TESTED],
    };
  },
  handlers: {
    tested(context) {
      announcePass(context, "person");
      return { done: "Marked as tested." };
    },
  },
  acted(context, action) {
    if (action === "run") announcePass(context, "person");
  },
});

function runAction(command: string | string[], cwd: string): Action {
  const [argv, shown] = typeof command === "string" ? [["sh", "-c", command], command] : [command, command.join(" ")];
  return { id: "run", label: clip(printable(`Run ${shown}`), 80), argv, cwd };
}

export const markTested = defineCommand({
  openToAgents: "as themselves",
  input: z.object({}),
  run(context): { project: string } {
    const { project } = context;
    if (!project) throw new Refusal("This folder is not in a project, so there is nothing to mark as tested.");
    announcePass(context);
    return { project };
  },
});

const MOST_TARGETS = 200;

/** Announces those of a shell command's targets that are files, and have changed since the turn began. */
function announceWrites({ conversation, project, emit }: Context, targets: string[]): void {
  for (const path of targets.slice(0, MOST_TARGETS)) {
    const file = existsSync(path) ? statSync(path) : undefined;
    if (!file?.isFile() || file.mtimeMs < (conversation?.turn?.startedAt ?? Infinity)) continue;
    // A submodule or a work tree within the project is a project of its own.
    emit({ kind: "file.written", project: findProject(path, []) ?? project, data: { path } });
  }
}

function deedsIn(context: Context, { project, data, content }: Event<"tool.finished">): Deeds | undefined {
  if (!project || !content.call?.line) return undefined;
  const testCommand = context.settings(testSettings).command;
  const { commands, line } = content.call;
  return judgeRun({ commands, line, ok: data.ok, exit: data.exit, output: content.output, project, testCommand });
}

export function testRuns(context: Context): Services["testRuns"] {
  return { resultOf: (event) => deedsIn(context, event)?.tests };
}

export const testListeners = [
  defineListener("tool.finished", (context, event) => {
    const deeds = event.origin !== "replay" && deedsIn(context, event);
    if (!deeds) return;
    const { tests, committed, targets } = deeds;
    if (tests === "passed") announcePass(context);
    if (tests === "failed") context.emit({ kind: "tests.failed", data: {} });
    if (tests === "unknown" || tests === "silent")
      context.emit({ kind: "tests.ran", data: { silent: tests === "silent" } });
    if (committed) context.emit({ kind: "commit.made", data: {} });
    announceWrites(context, targets);
  }),
  defineListener("tests.passed", (context, { origin, project, at }) => {
    if (origin === "replay" || !project) return;
    update(context, { writes: 0, passes: recordOf(context).passes + 1, unknownRuns: 0, passedAt: at, failing: false });
    context.withdraw("tests_stale", { project });
  }),
  defineListener("tests.ran", (context, { origin, project, at, data }) => {
    const { failing, unknownRuns = 0 } = recordOf(context);
    // A known failure stands until a run is known not to fail. Whoever always runs quietly never shows more than that.
    if (origin === "replay" || !project || (failing && !data.silent)) return;
    update(context, { writes: 0, unknownRuns: unknownRuns + 1, passedAt: at, failing: false });
    context.withdraw("tests_stale", { project });
  }),
  defineListener("tests.failed", (context, { origin }) => {
    if (origin !== "replay") update(context, { failing: true });
  }),
];
