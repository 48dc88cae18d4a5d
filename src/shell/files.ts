// Which of a well-known program's arguments are files that it reads or writes.

import { type Arguments, optionValue, splitOptions } from "./options.ts";
import { lastName } from "./paths.ts";

export interface Files {
  reads?: (string | undefined)[];
  writes?: (string | undefined)[];
}

type Usage = (words: string[]) => Files;

function reads(valued?: string): Usage {
  return (words) => ({ reads: splitOptions(words, valued).operands });
}

function writes(valued?: string): Usage {
  return (words) => ({ writes: splitOptions(words, valued).operands });
}

/** The first operand is a pattern or a script, unless one of `scriptOptions` gave that. */
function afterScript(given: Arguments, scriptOptions: string): string[] {
  return given.operands.slice(optionValue(given, scriptOptions) === undefined ? 1 : 0);
}

function searches(valued: string, scriptOptions = "-e -f --regexp --file"): Usage {
  return (words) => ({ reads: afterScript(splitOptions(words, `${valued} ${scriptOptions}`), scriptOptions) });
}

const sed: Usage = (words) => {
  const scriptOptions = "-e -f --expression --file";
  const isInPlace = (word: string): boolean => /^(-[Enrsuz]*i|--in-place)/.test(word);
  // What is attached to -i is a backup's suffix. BSD's sed takes it as the next word, which is most often empty.
  const rest = words.filter((word) => word !== "" && !isInPlace(word));
  const files = afterScript(splitOptions(rest, scriptOptions), scriptOptions);
  return { reads: files, writes: words.some(isInPlace) ? files : [] };
};

const perl: Usage = (words) => {
  const { operands } = splitOptions(words, "-e -E -I -M");
  return words.some((word) => /^-[0-9alnpw]*i/.test(word)) ? { reads: operands, writes: operands } : {};
};

function copies(valued: string, removesSources = false): Usage {
  return (words) => {
    const given = splitOptions(words, valued);
    const named = valued.includes("--target-directory") ? optionValue(given, "-t --target-directory") : undefined;
    const sources = named === undefined ? given.operands.slice(0, -1) : given.operands;
    const target = named ?? given.operands.at(-1) ?? "";
    const isFolder = named !== undefined || sources.length > 1 || /(^|\/)\.{0,2}$/.test(target);
    const made = isFolder ? sources.map((source) => `${target}/${lastName(source)}`) : [target];
    return { reads: sources, writes: removesSources ? sources.concat(made) : made };
  };
}

const sort: Usage = (words) => {
  const given = splitOptions(words, "-k -t -o -S -T --output");
  return { reads: given.operands, writes: [optionValue(given, "-o --output")] };
};

const dd: Usage = (words) => {
  const named = (key: string): string[] => words.filter((word) => word.startsWith(key)).map((word) => word.slice(3));
  return { reads: named("if="), writes: named("of=") };
};

const curl: Usage = (words) => {
  const given = splitOptions(words, "-o --output -T --upload-file -d --data --data-binary -F --form -H -X -u -A");
  const sent = /^(?:[\w-]+=)?@([^;]+)/.exec(optionValue(given, "-d --data --data-binary -F --form") ?? "")?.[1];
  return { reads: [sent, optionValue(given, "-T --upload-file")], writes: [optionValue(given, "-o --output")] };
};

const git: Usage = (words) => {
  const { options, operands } = splitOptions(words, "-c -C --git-dir --work-tree");
  const [subcommand, ...paths] = operands;
  // With -C the paths start from another folder, and the others leave the files as they are.
  if (["-C", "--cached", "-n", "--dry-run"].some((option) => options.has(option))) return {};
  return subcommand === "rm" ? { writes: paths } : subcommand === "mv" ? copies("", true)(paths) : {};
};

const TARGET = "-t --target-directory -S";

const USAGES: [programs: string, usage: Usage][] = [
  ["cat tac less more bat nl wc uniq strings base64 cmp comm paste md5sum sha1sum sha256sum shasum", reads()],
  ["head tail", reads("-n -c --lines --bytes")],
  ["od xxd hexdump", reads("-n -l -s -t -N")],
  ["cut", reads("-b -c -d -f")],
  ["diff", reads("-U -C -x -I")],
  ["source .", (words) => ({ reads: words.slice(0, 1) })],
  ["grep egrep fgrep", searches("-A -B -C -m -d --include --exclude --exclude-dir")],
  ["rg ag", searches("-A -B -C -m -g -t -T -r -j -M --glob --iglob --type --type-not --max-count --context")],
  ["awk gawk", searches("-F -v", "-f")],
  ["jq yq", searches("--indent", "-f")],
  ["sed gsed", sed],
  ["perl", perl],
  ["sort", sort],
  ["tee rm rmdir unlink", writes()],
  ["touch", writes("-d -r -t")],
  ["mkdir", writes("-m")],
  ["truncate shred", writes("-s -r -n --size")],
  ["chmod chown chgrp", (words) => ({ writes: words.filter((word) => !/^-[-RfhvHLP]/.test(word)).slice(1) })],
  ["cp ln", copies(TARGET)],
  ["install", copies(`${TARGET} -m -o -g`)],
  ["rsync scp", copies("-e -i --exclude --include")],
  ["mv", copies(TARGET, true)],
  ["git", git],
  ["dd", dd],
  ["curl", curl],
  ["wget", (words) => ({ writes: [optionValue(splitOptions(words, "-O"), "-O --output-document")] })],
];

const BY_PROGRAM = new Map(USAGES.flatMap(([programs, usage]) => programs.split(" ").map((name) => [name, usage])));

/** As they are written in the arguments. */
export function filesOf(program: string, words: string[]): Files {
  return BY_PROGRAM.get(program)?.(words) ?? {};
}
