import { existsSync } from "node:fs";
import type { Git } from "../../core/git.ts";
import { OFFLINE } from "../../git/quiet.ts";
import { resolvePath, type SimpleCommand, splitOptions } from "../../shell/index.ts";

/** One git command of a line, and the way to look at the repository that it would run in. */
export interface GitCall {
  name: string;
  words: string[];
  folder: string;
  /** Some of its words are known only to a running shell, or come from `xargs`. */
  isVague: boolean;
  /** What the commands before it in the line will have put away. */
  saved: { tracked: boolean; untracked: boolean };
  /** The lines or NUL-separated records that a git command prints there. None if it fails. */
  list(...args: string[]): Promise<string[]>;
}

const GLOBAL_OPTIONS = "-C -c --git-dir --work-tree --namespace";

export function gitCallsIn(commands: readonly SimpleCommand[], git: Git, cwd: string): GitCall[] {
  const calls: GitCall[] = [];
  for (const [index, { program, words: all, folder: start = cwd }] of commands.entries()) {
    if (program !== "git") continue;
    const { options, operands } = splitOptions(all, GLOBAL_OPTIONS, "operand");
    const [name = "", ...words] = operands;
    // A folder that only the shell knows is most likely this repository.
    const named = /[$`]/.test(options.get("-C") ?? "") ? "." : (options.get("-C") ?? ".");
    const folder = resolvePath(start, named) ?? start;
    if (!existsSync(folder)) continue;
    const places = ["--git-dir", "--work-tree"].flatMap((key) =>
      options.has(key) ? `${key}=${options.get(key)}` : [],
    );
    const list = async (...args: string[]): Promise<string[]> => {
      const { code, stdout } = await git.run([...places, ...args], { cwd: folder, env: OFFLINE });
      return code === 0 ? stdout.split(args.includes("-z") ? "\0" : "\n").filter(Boolean) : [];
    };
    const isVague = commands[index - 1]?.program === "xargs" || words.some((word) => /[$`]|^\{\}$/.test(word));
    const saved = savedBy(calls.filter((earlier) => earlier.folder === folder));
    calls.push({ name, words, folder, isVague, saved, list });
  }
  return calls;
}

function savedBy(earlier: readonly GitCall[]): GitCall["saved"] {
  const saved = { tracked: false, untracked: false };
  let hasAddedAll = false;
  for (const { name, words } of earlier) {
    const { options, operands } = splitOptions(words, "-m --message -F");
    const has = (names: string): boolean => names.split(" ").some((option) => options.has(option));
    if (name === "add") hasAddedAll ||= operands.length === 0 ? has("-A --all") : operands.includes(".");
    const stashesAll = name === "stash" && (operands[0] === "save" || ["", "push"].includes(operands.join(" ")));
    const commitsAll = name === "commit" && (hasAddedAll || has("-a --all"));
    if (name === "stash" && ["pop", "apply"].includes(operands[0] ?? ""))
      Object.assign(saved, { tracked: false, untracked: false });
    if (has("-p --patch -S --staged") || !(stashesAll || commitsAll)) continue;
    saved.tracked = true;
    saved.untracked ||= hasAddedAll || (stashesAll && has("-u --include-untracked -a --all"));
  }
  return saved;
}
