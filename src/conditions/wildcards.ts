import { anyOf, type Matcher } from "./patterns.ts";

const MOST_CHOICES = 256;
const TOKEN = /\\.|\[[!^]?[^\]]+\]|./gs;

/** A glob on a word or a name. Unlike a path's, its `*` also takes slashes and dots. It never backtracks. */
export function wildcardMatcher(glob: string): Matcher {
  return anyOf(choicesIn(glob).map(withoutBraces));
}

/** `a{b,c}` is `ab` and `ac`. */
function choicesIn(glob: string): string[] {
  const braces = /(?<!\\)\{([^{}]*,[^{}]*)\}/.exec(glob);
  if (!braces) return [glob];
  const [before, after] = [glob.slice(0, braces.index), glob.slice(braces.index + braces[0].length)];
  const choices = (braces[1] ?? "").split(",").flatMap((choice) => choicesIn(before + choice + after));
  if (choices.length > MOST_CHOICES) throw new Error(`Its braces make more than ${MOST_CHOICES} choices`);
  return choices;
}

function withoutBraces(glob: string): Matcher {
  // The spaces stand for a word's ends, which makes a clue of a name as short as `rm`.
  if (!/[*?[\\]/.test(glob)) return { test: (word) => word === glob, clues: [[` ${glob} `]] };
  const tokens = glob.match(TOKEN) ?? [];
  const pieces = `^${tokens.map(sourceOf).join("")}$`.split("\0").map((piece) => new RegExp(piece, "gs"));
  const test = (word: string): boolean => {
    let from = 0;
    return pieces.every((piece) => {
      piece.lastIndex = from;
      const found = piece.test(word);
      from = piece.lastIndex;
      return found;
    });
  };
  return { test, clues: [` ${glob} `.split(/\\.|\[[!^]?[^\]]+\]|[*?]/)] };
}

function sourceOf(token: string): string {
  if (token === "*") return "\0";
  if (token === "?") return ".";
  if (/^\[./.test(token)) return token.replace(/^\[!/, "[^");
  return token.slice(-1).replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
}
