import { ASKING, FILLER, pattern, QUESTION_WORD } from "./pattern.ts";
import { openingOf, type Prompt, recall, shared } from "./prompt.ts";
import { EMPTY_IT } from "./semantic.ts";
import { countWords, names, specificTerms, terms } from "./words.ts";

const MIN_WORDS = 5;

const PASTED_ERROR = pattern`Traceback \(most recent call last\)|\n[ \t]*at \S.{0,200}:\d+|File "[^"\n]{1,200}", line \d+
  |(?:error|exception)(?: ?\[[\w -]{1,30}\]| [a-z]{1,3}\d{3,5})?: +\S|(?:^|\n)\W{0,4}(?:panic|fatal): |panicked at|npm err(?:!|or)
  |(?:^|\n)(?:\w+(?:error|exception)\b|[\w.]{1,60}\.(?:errors?|exceptions?)\.\w+: |error (?:response|from|in|while|at)\b[^\n:]{0,60}: |warning: |http(?:/[\d.]+)? [45]\d\d\b|(?:build|compilation|command|job) failed\b
    |[\w./-]{2,30}: [^\n]{0,80}(?:permission denied|connection refused|not found|could not|unable to|failed to))
  |\*\*\* [^\n]{0,200}error \d|\b(?:unhandled|uncaught) (?:\(in promise\)|(?:promise )?rejection ?[(:]|runtime error)|oomkilled|crashloopbackoff
  |exception in thread|segmentation fault|command not found|no such file or directory|undefined reference to
  |cannot (?:find module|read propert)|\.[a-z]{1,4}:\d+:\d+:? |(?:exit(?:ed)?|failed) with (?:exit )?(?:code|status) \d|exit (?:code|status):? [1-9]`;
const FAILURE_LINE =
  /^\W{0,6}(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b|\[(?:ERROR|FATAL)\]|\bE(?:NOENT|ACCES|CONN[A-Z]+|ADDRINUSE|PERM|TIMEDOUT)\b/m;

const THE_WORK = pattern`(?:it|this|that|these|those|them|everything|all|what (?:we|you)|(?:the|your|our|my) (?:\w+ )?(?:changes?|work|fix(?:es)?|branch|code|files?))\b`;
const SHIPS = pattern`^${FILLER}${ASKING}(?:git (?:add|commit|push)\b
  |(?:git )?(?:commit|push|stage|squash|amend|ship) (?:${THE_WORK}|(?:and|with|as|to|now|please|the)\b)|commit[,.!]|(?:git )?rebase (?:on|onto|it|this)\b|merge ${THE_WORK}(?: (?:in)?to (?:main|master)|\W*$)
  |(?:open|create|make|raise|draft|write|submit) (?:a|the) (?:draft |good )?(?:pr|pull request|merge request|commit)\b(?! (?:template|hook|bot|linter)))`;

const SHIPS_TRANSLATED = /提交.{0,8}推送|(?:改动|修改|代码)提交|コミットして/;

const SUPPORTS = pattern`^${FILLER}${ASKING}(?:document\b|(?:tests|docs)(?: please|,| too)|(?:add|get|have(?! a look)|write|update|create|run|re-?run|fix|generate|extend|include|mention|put|cover|(?:we|it|this|that) needs?)
  [ ](?:[\w'-]+ ){0,4}?(?:tests?|specs|linter|coverage|docs|documentation|docstrings?|jsdoc|comments|readme|changelog|release notes)\b)`;
const NAMES_OBJECT = /\b(?:for|of|on|in|to|about|covering|covers?|document|that|which)\b/i;
const SUPPORT_FILE = /\S*(?:\.(?:md|mdx|rst|txt)\b|\bdocs?\/|[._](?:test|spec)s?\b|\btests?\/)\S*/gi;
const SUPPORTS_TRANSLATED =
  /(?:刚才|这|上面|以上).{0,12}(?:补|加|写|更新).{0,6}(?:测试|文档|注释)|(?:この|その|今の).{0,20}(?:テスト|ドキュメント)を/;
const POINTS_BACK = pattern`\b(?:it|this|these|those|them|the (?:new|same|above)|(?:for|of|about|covers?|covering|document) that|(?:we|you)(?:'ve)? just|too|as well|accordingly)\b`;

const THESE_CHANGES = /\b(?:this|these|those|your|our) (?:changes?|fix(?:es)?|work)\b/i;

const QUESTION = pattern`\?|^${FILLER}(?:${QUESTION_WORD}|(?:does|do|is|are|would|will|could|can|should)\b)`;
const LINKS = pattern`\b(?:relate[sd]?|connect(?:s|ed)?|compares?|differs?|different from|similar to|affects?|impacts?|interacts?|interferes?|conflicts?
  |appl(?:y|ies) to|ties? in(?:to)?|fits? (?:in|with)|(?:work|play)s? (?:\w+ )?(?:with|for)|means? for|to do with|(?:re)?used? (?:\w+ ){0,3}for|reuse|relevant|also help|benefits? from|bearing on|carry over|breaks?)\b`;
const OLD_TOPIC = pattern`\b(?:this|these|those|the same|(?:we|you) just|(?:to|with|from|by|than|on|in|of|for) (?:that|it))\b`;
/** Past a subject of the question's own, these more likely stand for that: "a library that works with Svelte". */
const LOOSE_PRONOUN = /\b(?:it|that)\b/i;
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
  if (SUPPORTS_TRANSLATED.test(sentence)) return true;
  if (!SUPPORTS.test(sentence)) return false;
  if (POINTS_BACK.test(openingOf(sentence)) || THESE_CHANGES.test(sentence)) return true;
  if (!NAMES_OBJECT.test(prompt.voice)) return true;
  const text = prompt.text.replace(SUPPORT_FILE, "");
  const specific = specificTerms(text).filter((term) => !SUPPORT_TERMS.has(term));
  const known = shared({ ...prompt, specific });
  // Naming only code that nobody has mentioned points to other work, and takes more words in common to outweigh.
  const named = names(text);
  const mentioned = new Set(recall(prompt, undefined, "names"));
  if (named.length > 0 && !named.some((name) => mentioned.has(name))) return known > specific.length / 2;
  return specific.length <= 1 || known >= specific.length / 4;
}

function mentionsOldTopic({ memory }: Prompt, sentence: string): boolean {
  if (OLD_TOPIC.test(sentence) || shared({ memory, specific: specificTerms(sentence) }) > 0) return true;
  const [before = "", after] = sentence.replace(EMPTY_IT, "").split(LOOSE_PRONOUN, 2);
  return after !== undefined && specificTerms(before.replace(LINKS, "")).length <= 1;
}

function connects(prompt: Prompt, sentence: string): boolean {
  if (LINKS_TRANSLATED.test(sentence)) return true;
  return QUESTION.test(sentence) && LINKS.test(sentence) && mentionsOldTopic(prompt, sentence);
}

const GUARDS = {
  "pasted-error": ({ text }) => PASTED_ERROR.test(text) || FAILURE_LINE.test(text),
  short: ({ wordCount, cue }) => wordCount < MIN_WORDS && cue === "none",
  commit: (prompt) => leadSentences(prompt).some((sentence) => SHIPS.test(sentence) || SHIPS_TRANSLATED.test(sentence)),
  "tests-or-docs": (prompt) => leadSentences(prompt).some((sentence) => supportsCurrentWork(prompt, sentence)),
  connects: (prompt) => leadSentences(prompt).some((sentence) => connects(prompt, sentence)),
} satisfies Record<string, (prompt: Prompt) => boolean>;

/** A kind of message that is never a shift, whatever its words. */
export type Guard = keyof typeof GUARDS;

export function findGuard(prompt: Prompt): Guard | undefined {
  return (Object.keys(GUARDS) as Guard[]).find((name) => GUARDS[name](prompt));
}
