/** Where a secret starts, and where it ends. */
export type Span = readonly [start: number, end: number];

export const MASK = "[secret]";

/** A value as a shell or a config file writes it: in quotes, which may be escaped or left open, or up to a space. */
export const VALUE = String.raw`\\"[^"\n]*|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|\x60[^\x60\n]*\x60?|\S+`;

const QUOTES = `"'\`“„«「‘`;
const CLOSING = `"'\`\\”“»」’`;
const ENDS_A_WORD = `${CLOSING}.,;:?)}。,`;

export const isQuoted = (value: string): boolean => QUOTES.includes(value.charAt(value.startsWith("\\") ? 1 : 0));

/** The value that stands at `start`, without its quotes or the punctuation after it. */
export function bare(value: string, start = 0): { text: string; span: Span } {
  const quoted = isQuoted(value);
  const from = quoted ? (value.startsWith("\\") ? 2 : 1) : 0;
  let to = value.length;
  while (to > from && (quoted ? CLOSING : ENDS_A_WORD).includes(value.charAt(to - 1))) to--;
  return { text: value.slice(from, to), span: [start + from, start + to] };
}

/** Unlike `matchAll`, this does not copy the pattern, which costs more than searching a short text. */
export function matchesOf(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** The value that is each match's last group and ends it, or else the whole match, if `accepts` takes it. */
export function valuesIn(
  text: string,
  pattern: RegExp,
  accepts: (value: string, match: RegExpExecArray) => boolean = () => true,
): Span[] {
  return matchesOf(text, pattern).flatMap((match) => {
    const written = match.at(-1) ?? "";
    const value = bare(written, match.index + match[0].length - written.length);
    return !standsIn(value.text) && accepts(value.text, match) ? [value.span] : [];
  });
}

/** Code that refers to a secret mostly says so, which tells `$db_pass` from `$ecret` and `self.token` from `tiger.lily`. */
export const REFERS = /pass|pw|secret|token|key|cred|auth|env/i;

/** Any word may start with a slash, so a file is known by where it is or how it ends. */
export const FILE = /^(?:[.~]{1,2}|\/(?:run|etc|tmp|var|home|Users|root|dev|opt|mnt))\/|^\/.*\.[a-z]{2,5}$/;

const STAND_IN =
  /^(?:$|\$(?:[{(]|(?:[A-Z_][A-Z\d_]*|[a-z\d]|env:\w+)$)|%\w+%$|\{\{|<[A-Za-z_ -]*>?$|[*•….#]+$|[|>=&-]+$|[[{(]$|(?:true|false|null|nil|none|undefined)$)/;

/** A variable, a placeholder or a mask only says where a secret would be. A command that fetches one must be seen. */
export const standsIn = (value: string): boolean =>
  value === MASK ||
  value.includes("$(") ||
  STAND_IN.test(value) ||
  (/^\$[a-z_]+$/.test(value) && REFERS.test(value)) ||
  /^(?:True|False|None|NULL)$/.test(value);
