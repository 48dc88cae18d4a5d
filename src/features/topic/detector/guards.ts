import { ASKING, FILLER, pattern, QUESTION_WORD } from "./pattern.ts";
import { type Prompt, shared } from "./prompt.ts";
import { countWords, terms } from "./words.ts";

const MIN_WORDS = 5;

const PASTED_ERROR = pattern`Traceback \(most recent call last\)|\n[ \t]*at \S.{0,200}:\d+|File "[^"\n]{1,200}", line \d+
  |(?:error|exception)(?: ?\[[\w -]{1,30}\]| [a-z]{1,3}\d{3,5})?: +\S|(?:^|\n)\W{0,4}(?:panic|fatal): |panicked at|npm err(?:!|or)
  |(?:^|\n)(?:\w+(?:error|exception)\b|warning: |http(?:/[\d.]+)? [45]\d\d\b|(?:build|compilation|command|job) failed\b
    |[\w./-]{2,30}: [^\n]{0,80}(?:permission denied|connection refused|not found|could not|unable to|failed to))
  |exception in thread|segmentation fault|command not found|no such file or directory|undefined reference to
  |cannot (?:find module|read propert)|\.[a-z]{1,4}:\d+:\d+:? |(?:exit(?:ed)?|failed) with (?:exit )?(?:code|status) \d|exit (?:code|status):? [1-9]`;
const FAILURE_LINE =
  /^\W{0,6}(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b|\[(?:ERROR|FATAL)\]|\bE(?:NOENT|ACCES|CONN[A-Z]+|ADDRINUSE|PERM|TIMEDOUT)\b/m;

const THE_WORK = pattern`(?:it|this|that|these|those|them|everything|all|what (?:we|you)|(?:the|your|our|my) (?:\w+ )?(?:changes?|work|fix(?:es)?|branch|code|files?))\b`;
const SHIPS = pattern`^${FILLER}${ASKING}(?:git )?(?:
  (?:commit|push|stage|squash|amend|ship) (?:${THE_WORK}|(?:and|with|as|to|now|please|the)\b)|commit[,.!]|rebase (?:on|onto|it|this)\b|merge ${THE_WORK}(?: (?:in)?to (?:main|master)|\W*$)
  |(?:open|create|make|raise|draft|write|submit) (?:a|the) (?:draft |good )?(?:pr|pull request|merge request|commit)\b(?! (?:template|hook|bot|linter)))`;

const SUPPORTS = pattern`^${FILLER}${ASKING}(?:document\b|(?:tests|docs)(?: please|,| too)|(?:add|have|write|update|create|run|re-?run|fix|generate|extend|include|mention|put|cover|(?:we|it|this|that) needs?)
  [ ](?:[\w'-]+ ){0,4}?(?:tests?|specs|linter|coverage|docs|documentation|docstrings?|jsdoc|comments|readme|changelog|release notes)\b)`;
const NAMES_OBJECT = /\b(?:for|of|on|in|to|about|covering|covers?|document)\b/i;
const POINTS_BACK = pattern`\b(?:it|this|these|those|them|the (?:new|same|above)|(?:for|of|about|covers?|covering|document) that|(?:we|you)(?:'ve)? just|too|as well|accordingly)\b`;

const QUESTION = pattern`\?|^${FILLER}(?:${QUESTION_WORD}|(?:does|do|is|are|would|will|could|can|should)\b)`;
const LINKS = pattern`\b(?:relate[sd]?|connect(?:s|ed)?|compares?|differs?|different from|similar to|affects?|impacts?|interacts?|interferes?|conflicts?
  |appl(?:y|ies) to|ties? in(?:to)?|fits? (?:in|with)|(?:work|play)s? (?:\w+ )?(?:with|for)|means? for|to do with|(?:re)?used? (?:\w+ ){0,3}for|carry over|breaks?)\b`;
const OLD_TOPIC = pattern`\b(?:this|that|these|those|it|the same|(?:we|you) just)\b`;
const LINKS_TRANSLATED = /(?:这|那|它|これ|それ|この|その).{0,40}(?:关系|有关|影响|相比|区别|适用|関係|影響|違い)/;

/** Terms that any request for tests or docs may use without naming other work. */
const SUPPORT_TERMS = new Set(
  terms(`readme changelog docs documentation docstring jsdoc comments release integration regression e2e coverage specs
    suite happy corner boundary conditions scenarios behaviour behavior reflect section usage inline api`),
);

/** The sentences that can carry the request: the first, and the next after a short reaction. */
function leadSentences({ voice }: Prompt): string[] {
  const [first = "", second = ""] = voice.split(/(?<=[.?!])\s+/, 2);
  return countWords(first) <= MIN_WORDS ? [first, second] : [first];
}

function supportsCurrentWork(prompt: Prompt, sentence: string): boolean {
  if (!SUPPORTS.test(sentence)) return false;
  if (!NAMES_OBJECT.test(prompt.voice)) return true;
  const subject = prompt.specific.filter((term) => !SUPPORT_TERMS.has(term));
  return POINTS_BACK.test(prompt.opening) || subject.length <= 1 || shared(prompt, 10) >= subject.length / 4;
}

function connects(prompt: Prompt, sentence: string): boolean {
  if (LINKS_TRANSLATED.test(sentence)) return true;
  return QUESTION.test(sentence) && LINKS.test(sentence) && (OLD_TOPIC.test(sentence) || shared(prompt, 10) > 0);
}

const GUARDS = {
  "pasted-error": ({ text }) => PASTED_ERROR.test(text) || FAILURE_LINE.test(text),
  short: ({ wordCount, cue }) => wordCount < MIN_WORDS && cue === "none",
  commit: (prompt) => leadSentences(prompt).some((sentence) => SHIPS.test(sentence)),
  "tests-or-docs": (prompt) => leadSentences(prompt).some((sentence) => supportsCurrentWork(prompt, sentence)),
  connects: (prompt) => leadSentences(prompt).some((sentence) => connects(prompt, sentence)),
} satisfies Record<string, (prompt: Prompt) => boolean>;

/** A kind of message that is never a shift, whatever its words. */
export type Guard = keyof typeof GUARDS;

export function findGuard(prompt: Prompt): Guard | undefined {
  return (Object.keys(GUARDS) as Guard[]).find((name) => GUARDS[name](prompt));
}
