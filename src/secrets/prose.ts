import { looksLikePassword } from "./shapes.ts";
import { bare, isQuoted, type Span, standsIn } from "./span.ts";

const PASSWORD = [
  "pass(?:word|wd|phrase|code)s?|pass phrase|pwd?|p/w|passwort|kennwort|mot de passe|mdp|contrase[ñn]a|clave",
  "senha|palavra-passe|wachtwoord|has[łl]o|heslo|l[öo]senord|passord|adgangskode|salasana|jelszó|şifre(?:si|m)?",
  "parol[ae]|парол[ьяеюи]м?|mật khẩu|kata sandi",
].join("|");
const UNSPACED_PASSWORD = "密码|密碼|口令|密钥|令牌|パスワード|暗証番号|トークン|비밀번호|비번|암호|รหัสผ่าน";
const OTHER_SECRET = [
  "secrets?|tokens?|keys?|api-?key|pass|pin|otp|pat|2fa|creds?|credentials?",
  "(?:log(?:ged|ging)?|sign(?:ed|ing)?)[ -]?(?:in(?:to)?|on)|auth(?:enticate)?|user(?:name)?|schlüssel|clé|jeton",
  "токен|ключ",
].join("|");
const CUE = new RegExp(
  String.raw`(?<![\p{L}\p{N}_./-])(?:(${PASSWORD})|${OTHER_SECRET})(?:'s)?(?![\p{L}\p{N}_/(=<>\]\\-]|\.\w|["'\x60][:,=])|(${UNSPACED_PASSWORD})`,
  "giu",
);
const WORD =
  /"[^"\n]{1,100}"|'[^'\n]{1,100}'|`[^`\n]{1,100}`|[“„«「‘][^\n”“»」’]{1,100}[”“»」’]|[!-~]+(?![\p{sc=Latin}!-~])|[\p{sc=Latin}!-~]+|[^\s!-~]+/gu;

const IS = /^(?:is|was|be|are|ist|lautet|est|c'est|es|é|è|är|er|jest|это|是|为|為|は|는|은|[:=:—–-]|[-=]>|→)$/i;
const CHANGES = /\b(?:set|reset|change[d]?|update[d]?|rotate[d]?)\b[^.\n]*$/i;
const USES = /(?:^|\s)(?:with|using|use|and|mit|avec|con|com|met|с|login \S+)\s$/i;
const STILL = /^(?:now|still|just|simply|actually|currently|always|probably|literally|set|to|[:=])$/i;

const NO_VALUE = /^[.~]{0,2}\/|^-|^[^\p{L}\p{N}]*$|^(?:string|str|process\.env\..*)$/u;

const ORDINARY = new Set(
  `a an the this that these those it its my your our their his her i we you they there here what which who where when why how
  and or but not no nor so if then than as at by for from in into of on to too via with without over per only also never ever
  is was are were be been has have had do does did can could should would will must may please yes ok okay some any all each
  wrong right correct incorrect invalid valid empty blank weak strong short long bad good fine safe same different new old
  sent set kept shown hidden known unknown lost gone broken written read taken given optional mandatory necessary visible plain
  plaintext public private secure insecure null very more less again already case about inside under before after because
  reset resets hash hashes field fields input box form page screen flow policy rule rules manager strength length change
  login auth authentication prompt protection recovery support check checks storage confirmation email link instead below above
  validation verification encryption rotation expiry error errors header token tokens password passwords secret key user
  username add fix use make run check get nicht falsch pas incorrecte incorrecta`.split(/\s+/),
);

/** A word that goes on a sentence about a secret ("the password is wrong") and so is not the secret. */
export const isOrdinary = (word: string): boolean =>
  ORDINARY.has(word.toLowerCase()) || /^[a-z]{2,}(?:ed|ing|ly|able|n't)$/.test(word);

const WORDS_AFTER = 10;
const CHARACTERS_READ = 300;

interface Word {
  written: string;
  text: string;
  span: Span;
}

function wordsAt(text: string, from: number, to: number): Word[] {
  return Array.from(text.slice(from, to).matchAll(WORD), ({ 0: written, index }) => {
    const sign = /^[:=(]+(?=.)/.exec(written)?.[0].length ?? 0;
    return { written, ...bare(written.slice(sign), from + index + sign) };
  });
}

function sentenceAfter(text: string, from: number): Word[] {
  const words = wordsAt(text, from, from + CHARACTERS_READ).slice(0, WORDS_AFTER);
  const last = words.findIndex(({ written }) => /[.?。;]$/.test(written));
  return last < 0 ? words : words.slice(0, last + 1);
}

/** The words that a sentence gives as the password, whatever they look like. */
function stated(cue: string, before: string, words: Word[]): Word[] {
  const links = ({ written }: Word): boolean =>
    IS.test(written.replace(/(?<=.):$/, "")) || (written === "to" && CHANGES.test(before));
  const [first] = words;
  if (!first) return [];
  // "The password for the staging database is …", but not "the password field is …".
  const mayWait = /^(?:for|of|on|to|für|pour|para|de|du|del|da|do)$/i.test(first.text);
  const link = links(first) ? 0 : mayWait ? words.findIndex((word) => links(word) || /.:$/.test(word.written)) : -1;
  if (link < 0 && !isQuoted(first.written) && !USES.test(before)) return [];
  const rest = words.slice(link + 1);
  const start = link < 0 ? 0 : rest.findIndex(({ written }) => !STILL.test(written));
  const value = rest[start];
  if (!value || isQuoted(value.written)) return value ? [value] : [];
  const isPhrase = /phrase/i.test(cue);
  const telling = rest.slice(start, start + (isPhrase ? 2 : 1));
  if (telling.every((word) => isOrdinary(word.text)) || NO_VALUE.test(value.text)) return [];
  if (!isPhrase) return [value];
  const end = rest.findIndex((word, index) => index > start && /^(?:and|then|so|but)$/.test(word.text));
  return rest.slice(start, end < 0 ? undefined : end);
}

/** Secrets that a sentence names: "log in with password …", "pw is …", "… is the token". */
export function findInProse(text: string): Span[] {
  return Array.from(text.matchAll(CUE)).flatMap(({ 0: cue, 1: spaced, 2: unspaced, index }) => {
    const from = Math.max(0, index - 60);
    const before = text.slice(from, index);
    const after = sentenceAfter(text, index + cue.length);
    const isPassword = spaced !== undefined || unspaced !== undefined;
    const isCommand = cue === "pwd" && !IS.test(after[0]?.written ?? "") && !USES.test(before);
    const isLogin = /^(?:log|sign|cred)/i.test(cue);
    const link = after.findIndex(({ written }) => IS.test(written) || /.:$|^(?:to|\/|with)$/.test(written));
    // "Key" and "user" are everyday words, so only what follows at once, or after "is", is suspect.
    const near = (isPassword && !isCommand) || isLogin ? after : [after[0], link < 5 ? after[link + 1] : undefined];
    const earlier = /(?:is|as|for) (?:the|my|our|your) (?:\w+ )?$/i.test(before)
      ? wordsAt(text, from, index).slice(-5)
      : [];
    const takesDigits = isPassword || /^(?:pin|otp|2fa)$/i.test(cue);
    const suspect = (word?: Word): word is Word =>
      word !== undefined && (looksLikePassword(word.text) || (takesDigits && /^\d{4,}$/.test(word.text)));
    const isStated = (isPassword && !isCommand) || (/^secret$/i.test(cue) && IS.test(after[0]?.written ?? ""));
    return [...[...near, ...earlier].filter(suspect), ...(isStated ? stated(cue, before, after) : [])]
      .filter((word) => !standsIn(word.text) && !/^[\w.-]+=|\[secret\]|^[\da-f]{7}$/.test(word.text))
      .map(({ span }) => span);
  });
}
