import { matchesOf, type Span, valuesIn } from "./span.ts";

/** One that was cut off before its last line is masked to the end of the text. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z\d ]{1,50}-----|$)|PuTTY-User-Key-File-[\s\S]*?(?:Private-MAC: \w+|$)/g;

const PREFIXES = [
  "gh[pousr]_|github_pat_|gl(?:pat|ptt|dt|rt|cbt|soat)-|ATATT|ATBB",
  "sk-|[sr]k_|whsec_|gsk_|xai-|pplx-|hf_|r8_|nvapi-|tvly-|lsv2_",
  String.raw`xox[a-z]-|xapp-|SG\.|key-|shp(?:at|ss|ca|pa)_|sq0[a-z]{3}-|lin_api_|ntn_|figd_|PMAK-|sntry[su]_|gl(?:c|sa)_`,
  String.raw`AIza|ya29\.|GOCSPX-|do[opr]_v1_|hv[sbr]\.|dp\.(?:pt|st)\.|sbp_|sb_secret_|pscale_|tskey-|nfp_|AGE-SECRET-KEY-`,
  "npm_|pypi-|dckr_pat_|rubygems_|tk_",
].join("|");
const PREFIXED = new RegExp(String.raw`(?<![\w-])(?:${PREFIXES})([\w-]{8,}(?:\.[\w-]{8,})*)`, "g");

const WELL_KNOWN = [
  /\b(?:AKIA|ASIA)[A-Z\d]{12,}/g,
  /(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]{2,}){1,4}/g,
  /(?<![\w-])[3-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}(?![\w-])/g,
  /(?<!\d)\d{8,12}:AA[\w-]{20,}/g,
  /\$(?:2[abxy]|argon2i?d?|apr1|[156y])\$[\w$./+=,]{16,}/g,
];

const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/g;
/** A password may hold an `@` or a `/` of its own, so it runs to the last `@`. A port and a path are not one. */
const URL_PASSWORD = /:\/\/[^\s:/?#"'[]{0,100}:(?!\d{1,5}[/?#&])([^\s"']{1,200})(?=@[\w[$-])/g;
const URL_USER = /:\/\/([\w%.~-]{12,200})(?=(?::[\w-]{0,20})?@)/g;
/** As in Go's database addresses, which have no scheme. */
const BARE_LOGIN = /(?:^|[\s"'=])(?!mailto|npm)\w{1,40}:([^\s"'/:]{4,100})(?=@(?:tcp\(|[a-z][\w.-]{0,100}[:/]))/g;

const RUN = /[A-Za-z\d+/_-]{16,}={0,2}/g;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD = /^(?:by|id|to|is|on|of|or|in|at|as|db|ui|js|ts|up|no|(?:ht|x)ml|https?|sql|css|pdf|csv|jwt|src)$/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const COMMIT_ID_LENGTH = 40;

function isWord(piece: string): boolean {
  if (piece.length < 3 || !/[aeiouy]/i.test(piece)) return SHORT_WORD.test(piece);
  return SHORT_WORD.test(piece) || !/[^aeiouy]{5}|q[^ul]|[jvz][^aeiouys]|^[^aeiouys][^aeiouyhlrsw]/i.test(piece);
}

/** Names are made of words, and generated keys of scraps. */
function isRandom(run: string): boolean {
  const pieces = run.match(PIECE) ?? [];
  const letters = pieces.filter((piece) => !/\d/.test(piece));
  const size = (some: string[]): number => some.join("").length;
  if (size(letters) < 6 || pieces.length < 4) return false;
  const words = letters.filter(isWord);
  return letters.length - words.length >= 3 && size(words) < 0.6 * size(letters);
}

function isKey(run: string, before: string): boolean {
  if (/sha\d{1,3}[:=-]$|(?:commit|checksum|digest) $/i.test(before) || /^sha\d{1,3}-/.test(run)) return false;
  const parts = run.replace(UUID, "").split(/[/_+=-]/);
  const isHex = (part: string): boolean => /^[\da-f]+$/.test(part) || /^[\dA-F]+$/.test(part);
  const hasWord = parts.some((part) => /^[a-z]{3,}$/.test(part) && isWord(part));
  const inPath = hasWord && run.includes("/") && !run.includes("+");
  if (inPath) return parts.some((part) => part.length >= 24 && !isHex(part) && isRandom(part));
  if (parts.some((part) => part.length >= 24 && part.length !== COMMIT_ID_LENGTH && isHex(part) && /\D/.test(part))) {
    return true;
  }
  const rest = parts.filter((part) => !isHex(part));
  const isMixed = rest.some((part) => part.length >= 8 && /[A-Z]/.test(part) && /[a-z]/.test(part));
  return isMixed ? isRandom(rest.join("-")) : rest.some((part) => part.length >= 16 && isRandom(part));
}

const FILE_OR_ADDRESS = /^[.~]{0,2}\/|:\/\/|\.[a-z]{1,5}(?::\d+)*$|^\w+\(|^v?\d+(?:\.\d+)+|^-|^\*\*|["'`]/;
const TECHNICAL =
  /^(?:(?:oauth|base|sha|md|utf|ipv|saml|https?|argon|pbkdf|[hre]s|aes|rsa|tls|ssl|ed|x|u?int|float|python|sqlite|auth|ec|win|arm|amd)-?\d+|i18n|a11y|k8s|e2e|1password|\d+(?:-?(?:bit|char|character|digit|byte|day|hour|minute)s?|[a-z]{1,2}))$/i;

/** A word that is no word: letters with digits or signs among them. Too weak alone, it counts near "password". */
export function looksLikePassword(word: string): boolean {
  if (word.length < 5 || FILE_OR_ADDRESS.test(word) || TECHNICAL.test(word)) return false;
  return /[A-Za-z]/.test(word) && /\d|[A-Za-z][!@#$%^&*+]+[A-Za-z]/.test(word);
}

const WITH_A_SIGN = /(?<![^\s"'`()=:,])[A-Za-z\d]{1,63}[!@#$%^&*][^\s"'`()=:,]*/g;

/** Both cases, a digit and a sign, as password rules demand and no name in code has. */
function isStrongPassword(word: string): boolean {
  if (!/^[A-Za-z\d][A-Za-z\d!@#$%^&*]{7,63}$/.test(word) || /^[A-Za-z]+(?:[#$]\d+|@v?\d{1,2})$/.test(word))
    return false;
  return [/[a-z]/, /[A-Z]/, /\d/, /[!@#$%^&*]/].every((kind) => kind.test(word.replace(/\*+$/, "")));
}

function whole(text: string, pattern: RegExp, accepts: (match: RegExpExecArray) => unknown = () => true): Span[] {
  return matchesOf(text, pattern)
    .filter(accepts)
    .map(({ index, 0: found }) => [index, index + found.length]);
}

/** Secrets that can be told by their looks alone. */
export function findByShape(text: string): Span[] {
  return [
    ...[PRIVATE_KEY, ...WELL_KNOWN].flatMap((pattern) => whole(text, pattern)),
    ...whole(text, PREFIXED, ([, rest = ""]) => /\d|[A-Z]|[a-z]{16}/.test(rest)),
    ...whole(text, RUN, ({ 0: run, index }) => isKey(run, text.slice(Math.max(0, index - 10), index))),
    ...valuesIn(text, URL_USER, (user) => /\d/.test(user)),
    ...[WEBHOOK, URL_PASSWORD, BARE_LOGIN].flatMap((pattern) => valuesIn(text, pattern)),
    ...valuesIn(text, WITH_A_SIGN, isStrongPassword),
  ];
}
