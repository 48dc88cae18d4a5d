import { isOrdinary } from "./ordinary.ts";
import { looksLikePassword } from "./shapes.ts";
import { bare, FILE, isQuoted, matchesOf, type Span, standsIn } from "./span.ts";

const PASSWORD = [
  "pass(?:word|wd|phrase|code)s?|(?:pass|seed|recovery) phrase|pwd?|p/w|passwort|kennwort|mot de passe|mdp|contrase[ñn]a|clave",
  "senha|palavra-passe|wachtwoord|has[łl]o|heslo|l[öo]senord|passord|adgangskode|salasana|jelszó|şifre(?:si|m)?",
  "parol[ae]|парол[ьяеюи]м?|mật khẩu|kata sandi",
].join("|");
const UNSPACED_PASSWORD = "密码|密碼|口令|密钥|令牌|パスワード|暗証番号|トークン|비밀번호|비번|암호|รหัสผ่าน";
const OTHER_SECRET = [
  "secrets?|(?:access|security|recovery) code|ssh|connect|tokens?|keys?|api[ -]?key|pass|pin|otp|pat|2fa|creds?|credentials?",
  "(?:log(?:ged|ging)?|sign(?:ed|ing)?)[ -]?(?:in(?:to)?|on)|auth(?:enticate)?|user(?:name)?|schlüssel|clé|jeton",
  "токен|ключ",
].join("|");
const CUE = new RegExp(
  String.raw`(?<![\p{L}\p{N}_./-])(?:(${PASSWORD})|${OTHER_SECRET})(?:'s)?(?![\p{L}\p{N}_/(=<>\]\\-]|\.\w|["'\x60][:,=])|(${UNSPACED_PASSWORD})`,
  "giu",
);
const WORD =
  /"[^"\n]{1,100}"|'[^'\n]{1,100}'|`[^`\n]{1,100}`|[“„«「‘][^\n”“»」’]{1,100}[”“»」’]|[!-~]+(?![\p{sc=Latin}!-~])|[\p{sc=Latin}!-~]+|[^\s!-~]+/gu;

const IS = /^(?:is|was|be|are|ist|lautet|est|c'est|es|é|è|är|er|jest|это|是|为|為|は|는|은|[:=：—–-]|[-=]>|→)$/i;
const CHANGES = /\b(?:set|reset|change[d]?|update[d]?|rotate[d]?)\b[^.\n]*$/i;
const USES = /(?:^|\s)(?:with|using|use|and|mit|avec|con|com|met|с|login \S+)\s$/i;
const STILL = /^(?:now|still|just|simply|actually|currently|always|probably|literally|set|to|[:=])$/i;

const NO_VALUE = /^-|^[^\p{L}\p{N}]*$|^(?:string|str|process\.env\..*)$/u;

/** Assignments are judged by their names. The others are a mask and a commit id. */
const NO_SECRET = /^[\w.-]+=|\[secret\]|^(?=.*[a-f])[\da-f]{7}$/;

const WORDS_AFTER = 10;
const CHARACTERS_READ = 300;

interface Word {
  written: string;
  text: string;
  span: Span;
}

function wordsAt(text: string, from: number, to: number): Word[] {
  return matchesOf(text.slice(from, to), WORD).map(({ 0: written, index }) => {
    const sign = /^[:=(]+(?=.)/.exec(written)?.[0].length ?? 0;
    return { written, ...bare(written.slice(sign), from + index + sign) };
  });
}

function sentenceAfter(text: string, from: number): Word[] {
  const words = wordsAt(text, from, from + CHARACTERS_READ).slice(0, WORDS_AFTER);
  const last = words.findIndex(({ written }) => /[.?。;]$/.test(written));
  return last < 0 ? words : words.slice(0, last + 1);
}

/** A word such as "password" or "token", and the words around it. */
interface Mention {
  cue: string;
  /** It means a password and nothing else, so even a plain word after it may be one. */
  isPassword: boolean;
  before: string;
  earlier: Word[];
  after: Word[];
  /** Nothing but spaces parts it from the next word. */
  runsOn: boolean;
}

function mentionAt(text: string, { 0: cue, 1: spaced, 2: unspaced, index }: RegExpExecArray): Mention {
  const [from, end] = [Math.max(0, index - 60), index + cue.length];
  const before = text.slice(from, index);
  const after = sentenceAfter(text, end);
  const isCommand = cue === "pwd" && !IS.test(after[0]?.written ?? "") && !USES.test(before);
  const isShortened =
    /^pass$/i.test(cue) &&
    /(?:,|\b(?:with|db|my|root|admin)) $/i.test(before) &&
    !/^`|^\d$/.test(after[0]?.written ?? "");
  const lead = (/^(?:log|sign)/i.test(cue) ? /\bto $/i : /\b(?:is|as) (?:the|my|our|your) (?:\w+ )?$/i).exec(before);
  return {
    cue,
    isPassword: ((spaced ?? unspaced) !== undefined && !isCommand) || isShortened,
    before,
    earlier: lead ? wordsAt(text, from, from + lead.index).slice(-1) : [],
    after,
    runsOn: /^ {0,8}[^\s,.;)*]/.test(text.slice(end, end + 9)),
  };
}

/** Words near the mention that look like a secret. */
function suspects({ cue, isPassword, before, earlier, after }: Mention): Word[] {
  const link = after.findIndex(
    ({ written }) =>
      IS.test(written) || /.:$|^(?:\/|with)$/.test(written) || (written === "to" && CHANGES.test(before)),
  );
  // "Key" and "user" are everyday words, so only what follows at once, or after "is", is suspect.
  const next = after.filter(
    (_, index) => (index === 0 && !/^(?:ssh|connect)$/i.test(cue)) || (index === link + 1 && link >= 0 && link < 5),
  );
  const near = isPassword
    ? after
    : /^(?:log|sign|cred)/i.test(cue)
      ? after.filter(({ text }) => !/^[\da-f]+$|^[a-z]+-\d+$/.test(text))
      : next;
  const takesDigits = isPassword || /^(?:pin|otp|2fa)$|code$/i.test(cue);
  return [...near, ...earlier].filter(
    ({ text }) =>
      looksLikePassword(text) ||
      (/^[a-z]{15,}$/.test(text) && !isOrdinary(text)) ||
      (takesDigits && /^\d{4,}$/.test(text)),
  );
}

/** Where the secret starts among the words after its mention, if they give it. */
function placeOfValue({ cue, isPassword, before, after, runsOn }: Mention): number | undefined {
  const links = ({ written }: Word): boolean =>
    IS.test(written.replace(/(?<=.):$/, "")) || (written === "to" && CHANGES.test(before));
  const [first] = after;
  if (!first) return undefined;
  // "The password for the staging database is …", but not "the password field is …".
  const mayWait = isPassword && /^(?:for|of|on|to|für|pour|para|de|du|del|da|do)$/i.test(first.text);
  const link = links(first) ? 0 : mayWait ? after.findIndex((word) => links(word) || /.:$/.test(word.written)) : -1;
  if (link >= 0) return after.findIndex(({ written }, index) => index > link && !STILL.test(written));
  // The ordinary words of other scripts are not known, and passwords are rarely spelled in them.
  const follows = runsOn && /^[!-~]+$/.test(first.text) && !/(?:word|phrase|code)s$/i.test(cue);
  return isPassword && (follows || isQuoted(first.written)) ? 0 : undefined;
}

/** The words that a sentence gives as the secret, whatever they look like. */
function stated(mention: Mention): Word[] {
  const { cue, isPassword, earlier, after } = mention;
  if (!isPassword && !/^(?:secret|cred\w*|api.?key)$/i.test(cue)) return [];
  const ahead = isPassword ? earlier.filter(({ text }) => !isOrdinary(text)) : [];
  const start = placeOfValue(mention) ?? -1;
  const value = after[start];
  if (!value || isQuoted(value.written)) return value ? [value] : ahead;
  const isPhrase = /phrase/i.test(cue);
  const telling = after.slice(start, start + (isPhrase ? 2 : 1));
  if (telling.every(({ text }) => isOrdinary(text)) || NO_VALUE.test(value.text) || FILE.test(value.text)) return ahead;
  if (!isPhrase) return [value];
  const end = after.findIndex(({ text }, index) => index > start && /^(?:and|then|so|but)$/.test(text));
  return after.slice(start, end < 0 ? undefined : end);
}

/** Secrets that a sentence names: "log in with password …", "pw is …", "… is the token". */
export function findInProse(text: string): Span[] {
  return matchesOf(text, CUE)
    .map((match) => mentionAt(text, match))
    .flatMap((mention) => [...suspects(mention), ...stated(mention)])
    .filter((word) => !standsIn(word.text) && !NO_SECRET.test(word.text))
    .map(({ span }) => span);
}
