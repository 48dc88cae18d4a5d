import { ASKING, FILLER, pattern, QUESTION_WORD, TASK_VERB } from "./pattern.ts";
import type { Prompt, Signals } from "./prompt.ts";
import { specificTerms } from "./words.ts";

/** How a message relates to the one before shows in its first sentence or two. */
const LEAD_CHARS = 200;
const FIRST_WORDS_CHARS = 24;

type Wording = Pick<Prompt, "voice" | "opening">;

const inLead =
  (expression: RegExp) =>
  ({ voice }: Wording): boolean =>
    expression.test(voice.slice(0, LEAD_CHARS));
const inOpening =
  (expression: RegExp) =>
  ({ opening }: Wording): boolean =>
    expression.test(opening);

const PRONOUN = /\b(?:it|that|this|these|those|them|they)\b|[它这那]|[こそ][れの]|그것|그거|이거/gi;
const BARE_PRONOUN = pattern`\b(?:it|them|they|that's|(?:that|this|these|those)(?= ?(?:[,.?!]|$)
  | (?:is|was|are|to|in|for|and|with|as|works?|means?|again|now|one|too|be|up|out|please|seems|looks|sounds|should|would|will|does|doesn't|didn't)\b))\b
  |\b(?:make|do|explain|fix|change|try|undo|revert) (?:that|this)\b|它|[这那][个些样]|[こそ]れ|그것|그거|이거|\b(?:eso|esto|cela|isso|davon|dafür)\b|это`;

const pronouns = (text: string): number => text.match(PRONOUN)?.length ?? 0;

/** Ways in which a message cannot be understood without the ones before it. */
const LEANING = {
  barePronoun: inOpening(BARE_PRONOUN),
  repeats: inLead(/\b(?:still|again|instead|anymore|back|same|rest|remaining|other|either|yet)\b|还是|仍然|まだ/i),
  adds: inOpening(/\b(?:also|too|as well|another|more(?! about)|también|aussi|auch|também)\b|也|再|тоже|также/i),
  recalls: inLead(pattern`\b(?:you (?:just|said|\w+ed|made|did|wrote|were|mean|think|sure)|did (?:you|we)|your
    |(?:we|i) just|i (?:meant?|said)|above|earlier)\b|刚才|さっき|先ほど`),
  answers: inLead(
    /^(?:yes|yeah|yep|yup|no|nope|nah|sure|right|correct|exactly|agreed?|not|me too|option|(?:\d|[a-d])(?=[).,]|$))\b/i,
  ),
  objects: inLead(
    /^(?:ok(?:ay)?\W+)?(?:but|wait|actually|hm+|oh|ah|sorry|um+|huh|well|eh+|why|don't|or|wow|lol|haha)\b/i,
  ),
  judges: inLead(
    /\b(?:i think|i guess|i mean|maybe|makes sense|fine|agree|prefer|rather|go with|go ahead|wrong|no longer|works|worked)\b/i,
  ),
  joins: inLead(/^(?:and|so|then|also|what about|how about|what if)\b/i),
} satisfies Signals;

/** An `it` that stands for nothing, as in "how long does it take". */
export const EMPTY_IT = /\b(?:it (?:take|cost)s?|is it (?:\w+ )?(?:to|in|that)|what time is it)\b/gi;

/** Whether the message needs earlier ones to make sense. Tone alone, such as an opening "why", does not count. */
export function leansOnContext(prompt: Wording): boolean {
  const { adds, answers, joins, recalls, repeats } = LEANING;
  const corrects = /^(?:ok(?:ay)?\W+)?(?:but|wait|hm+|sorry|don't|or)\b/i.test(prompt.voice);
  const pointsBack = BARE_PRONOUN.test(prompt.opening.replace(EMPTY_IT, ""));
  return corrects || pointsBack || [adds, answers, joins, recalls, repeats].some((signal) => signal(prompt));
}

/** Whether its very first words hang on the last turn: "No, …", "What about …", "Make it …". */
export function opensAsFollowUp(prompt: Prompt): boolean {
  const opening = prompt.opening.replace(EMPTY_IT, "");
  const pronounAt = opening.search(BARE_PRONOUN);
  const isEarly = pronounAt >= 0 && pronounAt < FIRST_WORDS_CHARS;
  // In "Why do cats purr when they eat?", the pronoun has its own noun to stand for.
  const pointsBack = isEarly && specificTerms(opening.slice(0, pronounAt)).length < 2;
  return pointsBack || LEANING.answers(prompt) || LEANING.joins(prompt);
}

/** Whether it opens as a request or an open question. */
export const makesRequest = inLead(pattern`^${FILLER}(?:${ASKING}${TASK_VERB}|${QUESTION_WORD})`);

/** What the message is doing: leaning on what was said, or setting out a request that stands alone. */
export const SEMANTIC: Signals = {
  ...LEANING,
  earlyPronoun: ({ opening }) => pronouns(opening.split(" ", 5).join(" ")) > 0,
  pronounRate: ({ voice, wordCount }) => pronouns(voice) / (Math.min(wordCount, 100) + 5),
  acknowledges: inLead(/^(?:ok|okay|alright|great|good|nice|cool|perfect|awesome|thanks|thank you)\b/i),
  namesSubject: ({ specific }) => Math.log1p(Math.min(8, specific.length)),
  setsTask: inLead(pattern`^${FILLER}${ASKING}${TASK_VERB}`),
  asksForNewThing: inLead(
    pattern`^${FILLER}${ASKING}(?:add|create|write|build|implement|make|design|set ?up) (?:me )?an?\b`,
  ),
  wishes: inLead(/\b(?:i(?: want| need| would like|'d like)|we (?:need|should|want)|help me)\b/i),
  setsScene:
    inLead(pattern`^(?:in|on|for|when|if)\b|\b(?:currently|right now|at the moment|when(?:ever)? (?:i|we|the|a|using|running)
    |(?:we|i) have an?|there(?: is|'s) an?)\b`),
  investigates: inLead(/\b(?:review|investigate|look (?:at|into)|take a look|analy[sz]e|understand)\b/i),
  introduces: inOpening(/\ban?\b/i),
  question: ({ voice }) => voice.includes("?"),
  openQuestion: inLead(pattern`^${FILLER}${QUESTION_WORD}`),
  closedQuestion: inLead(pattern`^${FILLER}(?:is|are|does|do|did|was|should|would)\b`),
  asksListener: inLead(/\b(?:do|are|have|did) you\b|\bwhat(?:'s| is| are) your\b/i),
  returnsQuestion: inLead(/\b(?:(?:what|how) about you|and you|yourself)\b|[.,!] you ?\?/i),
};
