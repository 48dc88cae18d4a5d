import { basename } from "node:path";

/** One simple command of a command line. */
export interface ShellCommand {
  /** The program and its arguments, without quotes, redirections, variable settings or wrappers such as `npx`. */
  words: string[];
  /** The files that its output is redirected to, as written. */
  outputs: string[];
  /** If the whole line succeeded, so did this. Not so before `|`, `;` or `&`, or on either side of `||`. */
  decisive: boolean;
}

const LONGEST_LINE = 100_000;

const TOKEN =
  /#[^\n]*|\d*(?:&>>?|[<>]+&?)|&&|\|\||\|&|[;|&\n()]|(?:[^\s;|&()<>'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|\S/gs;
const REDIRECTION = /^\d*(&>|[<>])/;
const OPERATOR = /^(&&|\|\||\|&|[;|&\n])$/;

const ONE_WORD_WRAPPER = /^(\w+=|(env|time|nice|command|exec|xvfb-run|timeout|npx|pnpx|bunx|uvx)$)/;
const TWO_WORD_WRAPPER = /^((npm|pnpm|yarn|bundle) exec|(uv|poetry|pipenv|pdm|hatch) run|python[\d.]* -m)$/;

/** Reads as much of the shell's grammar as tells what ran. A line with loops, branches or open quotes gives nothing. */
export function parseCommandLine(line: string): ShellCommand[] {
  if (line.length > LONGEST_LINE) return [];
  const parts: { words: string[]; outputs: string[]; after: string }[] = [];
  let words: string[] = [];
  let outputs: string[] = [];
  const tokens = (withoutHereDocuments(line).replaceAll("\\\n", " ").match(TOKEN) ?? []).values();
  for (const token of tokens) {
    if (/^['"]$/.test(token)) return [];
    if (REDIRECTION.test(token)) {
      const target = tokens.next().value;
      if (target && token.endsWith(">")) outputs.push(unquote(target));
    } else if (!OPERATOR.test(token)) {
      if (!/^[#()]/.test(token)) words.push(unquote(token));
    } else if (words.length > 0) {
      parts.push({ words, outputs, after: token === "\n" ? ";" : token });
      [words, outputs] = [[], []];
    }
  }
  if (words.length > 0) parts.push({ words, outputs, after: ";" });
  if (parts.some(({ words }) => /^(if|for|while|until|case|function|\{)$/.test(words[0] ?? ""))) return [];

  const pipefail = parts.findIndex(({ words }) => words[0] === "set" && /-\w*o pipefail/.test(words.join(" ")));
  const lastBreak = parts.findLastIndex(
    ({ after }, index) => after === "||" || after === "&" || (after === ";" && index < parts.length - 1),
  );
  // What follows `||` may have been skipped, up to the next `&&`.
  const firstCertain =
    parts[lastBreak]?.after === "||"
      ? parts.findIndex(({ after }, index) => index > lastBreak && !isPipe(after)) + 1
      : lastBreak + 1;
  return parts.flatMap(({ words, outputs, after }, index) => {
    const isHidden = isPipe(after) && (pipefail === -1 || pipefail > index);
    const decisive = index >= firstCertain && !isHidden;
    const [program = "", flags = "", script] = unwrap(words);
    if (/^(ba|z|da)?sh$/.test(basename(program)) && /^-\w*c$/.test(flags) && script !== undefined) {
      return parseCommandLine(script).map((inner) => ({ ...inner, decisive: decisive && inner.decisive }));
    }
    return { words: unwrap(words), outputs, decisive };
  });
}

function isPipe(operator: string): boolean {
  return operator === "|" || operator === "|&";
}

/** Their text is data, such as a commit message or a script being written, and may hold anything. */
function withoutHereDocuments(line: string): string {
  let end: string | undefined;
  return line
    .split(/\r?\n/)
    .filter((row) => {
      const isBody = end !== undefined;
      if (!isBody) end = /(?<!<)<<-? ?['"\\]?([A-Za-z_]\w*)/.exec(row)?.[1];
      else if (row.trim() === end) end = undefined;
      return !isBody;
    })
    .join("\n");
}

function unquote(word: string): string {
  return word.replace(/\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, (_, escaped, single, double) =>
    String(escaped ?? single ?? double.replace(/\\(["\\$`])/g, "$1")),
  );
}

export function unwrap(words: readonly string[]): string[] {
  let start = 0;
  for (;;) {
    const [first = "", second = ""] = words.slice(start, start + 2);
    // A wrapper's own options, and `timeout`'s duration.
    const isOption = start > 0 && /^(-|\d+[smh]?$)/.test(first) && first !== "-v";
    if (isOption || ONE_WORD_WRAPPER.test(first)) start += 1;
    else if (TWO_WORD_WRAPPER.test(`${basename(first)} ${second}`)) start += 2;
    else return words.slice(start);
  }
}
