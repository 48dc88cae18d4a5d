import { isOrdinary } from "./ordinary.ts";
import { looksLikePassword } from "./shapes.ts";
import { bare, FILE, isQuoted, matchesOf, REFERS, type Span, standsIn, VALUE, valuesIn } from "./span.ts";

const SECRET_NAME =
  /pass(?:word|wd|phrase|code|wort)|secret(?!ar)|token(?![a-z])|credential|(?:api|access|private|signing|encryption|master|license|account|app|auth|client|subscription)_?key(?![a-z])|(?:^|_)(?:pwd?|psk|creds)(?:_|$)|(?:_|db|ssh)pass$|_(?:auth|pat|pin|salt)$/;
/** These also name harmless things, so their value decides. */
const DOUBTFUL_NAME = /(?:^|_)(?:key|pass|auth|pin|otp|sig|signature|salt|jwt|sessionid|sid|secrets|tokens)$/;
/** `password_file` and `token_count` are about a secret, and are none. */
const ABOUT_A_SECRET =
  /_(?:files?|path|dir|ur[il]|endpoint|name|id|type|count|limit|budget|usage|length|len|size|ttl|expiry|env|stdin|field|input|label|policy|required|enabled|helper|provider|error|[jt]sx?|py|go|rs|rb|md|json|ya?ml|txt)$|^(?:no|has|is|show|ask)_/;

const NAME = String.raw`(?<![\w.-])([\w.-]{2,80})`;
const ASSIGNED = new RegExp(
  String.raw`${NAME}(?:\\?["'\]*\x60]){0,2}(?:: ?str(?:ing)?(?= ?=))?[ \t]{0,40}(:=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,40}`,
  "g",
);
/** `--token x`, `ENV TOKEN x`, `config set api_key x`, `<password>x`, `("password", "x")`, and `name:` with `value:`. */
const FOLLOWED = [
  /(?<![\w-])(--?[a-z][\w-]{1,60})[ \t]+(?!-)/gi,
  /\b(?:ENV|ARG|setx?|setenv|config)(?: --?[a-zA-Z]{1,9})?[ \t]+(?=([\w./:-]{0,80}[_.A-Z][\w.-]{1,40})[ \t]+(?![-=]))\S+[ \t]+/g,
  /<([\w.-]{2,60})>(?=[^<\s]{1,200}<\/)/g,
  /\(["']([\w.-]{2,60})["'], ?(?=["'])/g,
  /\b(?:name|key)["']?[:=] ?["']?([\w.-]{2,60})["']?,?\s{1,40}["']?value["']?[:=] ?/gi,
];
const VALUE_HERE = new RegExp(
  String.raw`(?:[|>][+-]?\r?\n[ \t]{1,40}|\r?\n[ \t]{1,40}(?=\S{1,200}(?<!:)\r?$))?(${VALUE})`,
  "my",
);
const REST_OF_LINE = /[^\r\n]*/y;

const HEADERS = [
  /\b(?:proxy-)?authorization\\?["']?[ \t]?[:=][ \t]?\\?["']?(?:(?:bearer|basic|token|digest|bot|apikey|negotiate) )?(?!(?:bearer|basic|token)\b)([^\s"'\\]+)/gi,
  /\b(?:set-)?cookie["']?: ?["']?(?=[\w.-]{1,80}=)([^\r\n"']+)/gi,
];
const SCHEME = /\b(?:Bearer|bearer|Basic) ([\w.~+/=-]{8,})/g;

const PATH = /^(?:[.~]{0,2}\/[\w.-]+\/|[.~]{1,2}\/|\/(?:tmp|app|work)\b)/;
const CODE =
  /^(?:[A-Za-z_]+[\w.]{0,80}[([]|[A-Za-z_]+(?:\??\.[A-Za-z_]+)+!?$|(?:str(?:ing)?|number|int|bool(?:ean)?|any|await|new|String)(?:$|[|<)])|[{[(])/;

/** After a password's flag nearly any word is its value. These go on a sentence about the flag instead. */
const ABOUT_A_FLAG =
  /^(?:flags?|options?|arg(?:ument)?s?|param(?:eter)?s?|switch|is|was|and|or|to|for|in|on|as|if|with|when|instead|should|does)$/;

const snakeCase = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z][a-z])/g, "_")
    .replace(/[^A-Za-z\d]+/g, "_")
    .replace(/^_/, "")
    .toLowerCase();

function weigh(name: string): "secret" | "doubtful" | undefined {
  const words = snakeCase(name);
  if (ABOUT_A_SECRET.test(words)) return undefined;
  if (SECRET_NAME.test(words) || /[A-Z]_KEY$|^_auth$|^PASS$/.test(name)) return "secret";
  return DOUBTFUL_NAME.test(words) ? "doubtful" : undefined;
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** An unquoted value ends where the address, the element or the string that holds it does. */
function cut(written: string, before: string): string {
  if (isQuoted(written)) return written;
  return written.split(/[?&]$/.test(before) ? /[&#"']/ : /<\/|\\n|["'],|[;&](?=[\w ]{1,30}=|&)/, 1)[0] ?? "";
}

function settlesDoubt(name: string, sign: string | undefined, value: string): boolean {
  const isPin = /pin|otp/i.test(name) && /^\d{4,}$/.test(value);
  return isPin || (name === "pass" && sign === "=") || looksLikePassword(value);
}

function isCode(value: string, name: string, isSpaced: boolean): boolean {
  if (!CODE.test(value)) return false;
  if (isSpaced) return !(/^[{[(]/.test(value) && looksLikePassword(value));
  // In `NAME=value`, brackets and dots are the value's own.
  return name === name.toUpperCase() ? value.startsWith("process.") : REFERS.test(value);
}

function valuesNamed(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = [];
  let readTo = 0;
  for (const match of matchesOf(text, pattern)) {
    const [lead, name = "", sign] = match;
    const weight = match.index >= readTo && weigh(name);
    if (!weight) continue;
    const from = match.index + lead.length;
    const [found = "", whole = ""] = matchAt(VALUE_HERE, text.slice(from, from + 4000), 0) ?? [];
    const before = text.slice(Math.max(0, match.index - 20), match.index);
    const written = cut(whole, before);
    // In `grep 'TOKEN=' .env`, the quotation mark closes, and must not hide the rest of the command.
    if (/^["'`](?:\s|$)/.test(written)) continue;
    const start = from + found.length - whole.length;
    const { text: value, span } = bare(written, start);
    readTo = start + written.length;
    const isPassword = /pass/i.test(name);
    if (standsIn(value) || (isPassword ? FILE : PATH).test(value)) continue;
    if (weight === "doubtful" && !settlesDoubt(name, sign, value)) continue;
    // YAML needs no quotes around a value with spaces.
    const fillsLine = sign === ":" && !isQuoted(written) && /\n[ \t]*$/.test(before) && isPassword;
    const isSpaced = sign === ":" || sign === undefined || /\s$/.test(lead);
    const endsLine = /^\r?(?:\n|$)/.test(text.slice(readTo, readTo + 2));
    const mayBeProse = isSpaced && !fillsLine && !(isPassword && sign === ":" && endsLine);
    const goesOn = name.startsWith("-") && isPassword ? ABOUT_A_FLAG.test(value) : isOrdinary(value);
    if (!isQuoted(written) && (isCode(value, name, isSpaced) || (mayBeProse && goesOn))) continue;
    if (fillsLine) readTo = start + (matchAt(REST_OF_LINE, text, start)?.[0].length ?? 0);
    spans.push(fillsLine ? [start, readTo] : span);
  }
  return spans;
}

/** Values that a name gives away: assignments, fields, flags, headers and the keys of a query. */
export function findByName(text: string): Span[] {
  return [
    ...[ASSIGNED, ...FOLLOWED].flatMap((pattern) => valuesNamed(text, pattern)),
    ...HEADERS.flatMap((pattern) => valuesIn(text, pattern, (value) => !isOrdinary(value))),
    ...valuesIn(text, SCHEME, (value) => /\d|.[A-Z]/.test(value)),
    ...valuesIn(text, /[?&](?:key|code|sig|auth)=([^\s&#"']{8,})/g),
  ];
}
