import { Refusal } from "../core/errors.ts";
import type { Change, Status } from "../core/git.ts";
import { plural, printable } from "../core/text.ts";
import { addPaths, adoptCommit, filesWithMarkers, headOrEmptyTree, withDraft } from "./draft.ts";
import { outputOf, type RunGit } from "./quiet.ts";
import { committable, readStatus } from "./status.ts";

/** The person's terminal, at the work tree's root. */
export interface Terminal {
  say(line: string): void;
  /** Resolves to an empty answer where nobody can give one. */
  ask(question: string): Promise<string>;
  /** Runs git as the person would, with their editor, pager and hooks. Resolves to its exit code. */
  git(args: readonly string[], env: Record<string, string>): Promise<number>;
}

/** More would scroll out of sight, and nothing unseen is staged. */
const MOST_OFFERED = 40;
const MOST_REVIEWED = 200;

/** Shows everything uncommitted as one diff, new files included. */
export async function reviewChanges(run: RunGit, terminal: Terminal): Promise<number> {
  const status = await statusOrRefuse(run);
  const untracked = pathsOf((await committable(run, status)).filter(isUntracked));
  const base = await headOrEmptyTree(run, status.head);
  return withDraft(run, async (draft) => {
    await addPaths(draft.run, untracked.slice(0, MOST_REVIEWED), ["--intent-to-add"]);
    const code = await terminal.git(["diff", base, "--"], draft.env);
    if (untracked.length > MOST_REVIEWED) {
      terminal.say(`Not shown: ${plural(untracked.length - MOST_REVIEWED, "more untracked file")}.`);
    }
    return code;
  });
}

/** Asks what to include, then commits it. Unless a commit is made, the index is not touched. */
export async function commitChanges(run: RunGit, terminal: Terminal): Promise<number> {
  const status = await statusOrRefuse(run);
  if (status.operation) throw new Refusal(`A ${status.operation} is in progress. Finish it first.`);
  const changes = await committable(run, status);
  const conflicted = pathsOf(changes.filter(({ kind }) => kind === "conflicted"));
  if (conflicted.length > 0) throw new Refusal(`Resolve the conflicts first: ${printable(conflicted.join(", "))}.`);

  const tracked = changes.filter((change) => !isUntracked(change));
  const unstaged = await chooseUnstaged(tracked, terminal);
  const untracked = await chooseUntracked(pathsOf(changes.filter(isUntracked)), terminal);
  if (tracked.length + untracked.length === 0) throw new Refusal("Nothing to commit: no file was chosen.");

  const now = await statusOrRefuse(run);
  if (now.head !== status.head || now.branch !== status.branch || now.operation) {
    throw new Refusal("The repository changed while you chose. Nothing was committed.");
  }
  const before = await headOrEmptyTree(run, status.head);
  return withDraft(run, async (draft) => {
    // Unlike `add`, this takes a deleted file, and a tracked one in an ignored folder.
    const input = unstaged.map((path) => `${path}\0`).join("");
    outputOf(await draft.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input }));
    await addPaths(draft.run, untracked);
    const marked = await filesWithMarkers(draft.run);
    if (marked.length > 0) {
      throw new Refusal(`Conflict markers remain in ${printable(marked.join(", "))}. Nothing was committed.`);
    }
    const code = await terminal.git(["commit"], draft.env);
    if (code === 0) await adoptOrExplain(run, before);
    return code;
  });
}

async function adoptOrExplain(run: RunGit, before: string): Promise<void> {
  try {
    await adoptCommit(run, before);
  } catch (cause) {
    throw new Refusal("The commit was made, but the index could not be updated. Run `git reset` to catch it up.", {
      cause,
    });
  }
}

async function statusOrRefuse(run: RunGit): Promise<Status> {
  const status = await readStatus(run);
  if (!status) throw new Refusal("This folder is not in a git work tree.");
  return status;
}

function isUntracked({ kind }: Change): boolean {
  return kind === "untracked";
}

function pathsOf(changes: readonly Change[]): string[] {
  return changes.map(({ path }) => path);
}

/** With nothing staged, every tracked change. Someone who staged a part has made a choice, which stands by default. */
async function chooseUnstaged(tracked: readonly Change[], terminal: Terminal): Promise<string[]> {
  const staged = tracked.filter((change) => change.staged);
  // A staged submodule is committed as staged: what else differs in it belongs to its own repository.
  const unstaged = tracked.filter((change) => change.unstaged && !(change.staged && change.submodule));
  list("Staged:", staged, terminal);
  list(staged.length > 0 ? "Not staged:" : "Changed:", unstaged, terminal);
  if (staged.length === 0 || unstaged.length === 0) return pathsOf(unstaged);
  const answer = await terminal.ask("Commit the changes that are not staged too? [y/N] ");
  return /^y(es)?$/i.test(answer.trim()) ? pathsOf(unstaged) : [];
}

function list(heading: string, changes: readonly Change[], terminal: Terminal): void {
  if (changes.length > 0) terminal.say(heading);
  for (const { kind, path } of changes) terminal.say(`  ${kind.padEnd(9)} ${printable(path)}`);
}

async function chooseUntracked(paths: readonly string[], terminal: Terminal): Promise<string[]> {
  if (paths.length === 0) return [];
  const offered = paths.slice(0, MOST_OFFERED);
  terminal.say("Untracked:");
  for (const [index, path] of offered.entries()) terminal.say(`  ${String(index + 1).padStart(2)}  ${printable(path)}`);
  if (paths.length > offered.length)
    terminal.say(`  and ${paths.length - offered.length} more, which need \`git add\`.`);
  for (;;) {
    const answer = (
      await terminal.ask('Add which? Numbers such as "1 3-5", "all" of these, or Enter for none: ')
    ).trim();
    if (/^(a|all)$/i.test(answer)) return offered;
    if (/^(n|no|none)?$/i.test(answer)) return [];
    const ranges = answer.split(/[\s,]+/).map((word) => parseRange(word, offered.length));
    if (ranges.every((range) => range !== undefined)) {
      return offered.filter((_, index) => ranges.some(([first, last]) => index + 1 >= first && index + 1 <= last));
    }
    terminal.say(`Expected numbers from 1 to ${offered.length}.`);
  }
}

function parseRange(word: string, highest: number): [number, number] | undefined {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
  const [first, last] = [Number(from), Number(to)];
  return first >= 1 && first <= last && last <= highest ? [first, last] : undefined;
}
