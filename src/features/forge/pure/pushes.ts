import { stripVTControlCharacters } from "node:util";
import type { ToolCall } from "../../../core/tool-call.ts";
import { type SimpleCommand, splitOptions } from "../../../shell/index.ts";
import { type Remote, readRemote } from "./remotes.ts";

/** A `git push` as it was typed. */
export interface PushCommand {
  folder: string | undefined;
  /** A name or a URL. */
  remote: string | undefined;
  refspecs: string[];
}

export interface Pushed {
  remote: Remote;
  branch: string;
  /** False if the forge had it already. */
  isNew: boolean;
}

const GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace";
const PUSH_OPTIONS = "-o --push-option --repo --receive-pack --exec";
const PUSHES_NO_BRANCH = ["-n", "--dry-run", "-d", "--delete", "--mirror"];

export function pushesIn({ commands }: ToolCall): PushCommand[] {
  return commands.flatMap(({ program, words, folder }) => {
    const git = program === "git" ? splitOptions(words, GIT_OPTIONS, "operand") : undefined;
    if (git?.operands[0] !== "push") return [];
    const { options, operands } = splitOptions(git.operands.slice(1), PUSH_OPTIONS);
    const [remote = options.get("--repo"), ...refspecs] = operands;
    if (PUSHES_NO_BRANCH.some((name) => options.has(name)) || (options.has("--tags") && refspecs.length === 0))
      return [];
    const within = git.options.get("-C");
    return {
      folder: !within ? folder : within.startsWith("/") ? within : folder && `${folder}/${within}`,
      remote,
      refspecs,
    };
  });
}

/** Whether the call is one that opens a pull request and prints its address. */
export function opensPullRequest({ kind, name, commands }: ToolCall): boolean {
  return kind === "shell" ? commands.some(opensOne) : /create_?pull_?request$/i.test(name);
}

function opensOne({ program, words }: SimpleCommand): boolean {
  if (["gh", "tea", "fj", "berg"].includes(program)) {
    const [noun = "", verb = ""] = splitOptions(words, "-R --repo -l --login -r --remote -H --host").operands;
    if (/^(pr|pulls?)$/.test(noun)) return /^(create|new|c)$/.test(verb) && !words.includes("--dry-run");
  }
  const sends = words.some((word) => /^(-X?POST|POST|-[dfF]|--data\S*|--json|--(raw-)?field|--input)$/.test(word));
  return ["gh", "tea", "curl"].includes(program) && sends && words.some((word) => /repos\/\S+\/pulls\/?$/.test(word));
}

/** The web addresses in an output, in order. */
export function urlsIn(output: string): string[] {
  // A terminal's links hold their address within an escape sequence.
  return output.match(/https?:\/\/[^\s"'<>()\\\p{Cc}]+/gu) ?? [];
}

/** The flag and the branch of each ref that was taken: as shown to people, and with `--porcelain`. */
const REF_LINE = /^\s*([*+=])?\s*(\[[^\]]+\]|[\da-f]+\.\.\.?[\da-f]+)\s+\S+ -> (\S+)/;
const PORCELAIN_LINE = /^([ *+=])\t\S*:refs\/heads\/(\S+)\t/;

/** The branches that git says it pushed. Undefined if the output does not say, as with `--quiet`. */
export function pushedIn(output: string): Pushed[] | undefined {
  let remote: Remote | undefined;
  let pushed: Pushed[] | undefined;
  for (const line of stripVTControlCharacters(output).split(/[\r\n]+/)) {
    const [, direction, url = ""] = /(?:^|: )(To|From) (\S+)\s*$/.exec(line) ?? [];
    if (direction) remote = direction === "To" ? readRemote(url) : undefined;
    if (!remote) continue;
    const [, flag, summary = "", name] = REF_LINE.exec(line) ?? [];
    const [, plainFlag = flag, branch = name] = PORCELAIN_LINE.exec(line) ?? [];
    if (branch || /^\s*[!-]\s/.test(line)) pushed ??= [];
    if (branch && !/tag|reference/.test(summary)) pushed?.push({ remote, branch, isNew: plainFlag !== "=" });
  }
  return pushed;
}
