import { createInterface } from "node:readline/promises";
import { runStep } from "../client/steps.ts";
import { formatRelative } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { clip, printable } from "../core/text.ts";
import { createGit } from "../git/index.ts";
import { commitChanges, reviewChanges, type Terminal } from "../git/interactive.ts";
import { findMarkers } from "../git/markers.ts";
import { quietGit } from "../git/quiet.ts";
import { createExec } from "../system/exec.ts";
import { hasTerminal } from "./ask.ts";
import { paint, print, say, warn } from "./output.ts";

const MOST_COMMITS = 500;

const exec = createExec({ cwd: process.cwd() });
const git = createGit(exec);
/** What the person reviews and commits must be exact, so it goes through their filters. */
const filtering = quietGit(exec);

const terminal: Terminal = {
  say,
  ask: async (question) => (hasTerminal() ? askOrCancel(question) : ""),
  git: (args, env) =>
    runStep({ argv: ["env", ...Object.entries(env).map((setting) => setting.join("=")), "git", ...args] }),
};

/** An empty answer goes on to commit, so Ctrl-C and Ctrl-D must not pass for one. */
async function askOrCancel(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: question });
  lines.prompt();
  const { done, value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!done) return value;
  print("");
  throw new Refusal("Cancelled. Nothing was committed.");
}

export async function commit(): Promise<void> {
  process.exitCode = await commitChanges(filtering, terminal);
}

export async function review(): Promise<void> {
  process.exitCode = await reviewChanges(filtering, terminal);
}

/** Not `git log` itself, which would pass the control characters in someone's message to the terminal. */
export async function printLog(range: string): Promise<void> {
  const commits = await git.log(range, MOST_COMMITS + 1);
  for (const { id, subject, author, at } of commits.slice(0, MOST_COMMITS)) {
    const credit = `(${author}, ${formatRelative(at, Date.now())})`;
    print(`${paint("yellow", id.slice(0, 10))} ${printable(subject)} ${paint("dim", credit)}`);
  }
  if (commits.length > MOST_COMMITS) warn(`Only the newest ${MOST_COMMITS} commits are shown.`);
}

export async function printFiles(revision: string): Promise<void> {
  for (const { path, added, removed } of await git.diff(revision)) {
    print(`${paint("green", `+${added}`.padStart(6))} ${paint("red", `-${removed}`.padEnd(6))} ${printable(path)}`);
  }
}

export async function printMarkers(patterns: string[]): Promise<void> {
  const { found, truncated } = await findMarkers(git.run, patterns, { wholeLines: true });
  for (const { path, line, text } of found) print(printable(`${path}:${line}:${clip(text.trim(), 200)}`));
  if (truncated) warn("There are more markers than can be listed.");
}
