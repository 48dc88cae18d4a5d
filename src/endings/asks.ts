import {
  ADDRESSES_SOMEONE,
  ASKS_FOR_HELP,
  ASKS_OPINION,
  ASKS_TO_CHECK,
  ASKS_TO_CHOOSE,
  ASKS_TO_GO_ON,
  CONDITION_IS_LEAVE,
  CONDITIONAL,
  COURTESY,
  FOLLOW_UP,
  HANDS_BACK,
  INTRODUCES_QUESTIONS,
  OFFERS,
  REQUEST,
  STATED_OFFER,
  TO_CARRY_OUT,
  VOLUNTEERS,
} from "./cues.ts";
import { isListed, type Line, plainWords, sentencesOf } from "./lines.ts";

/**
 * How much hangs on the answer, by the wording alone. `likely` blocks unless the reply reports finished work, and
 * `unlikely` only if it says that the work is still to do.
 */
export type Need = "certain" | "likely" | "unlikely" | "none";

/** A sentence that asks the person something. */
export interface Ask {
  line: number;
  sentence: number;
  words: string;
  need: Need;
}

/** How many lines of prose may follow what is still the reply's last word. */
const MOST_AFTERTHOUGHTS = 2;
const QUESTION = /[?？؟](?:[^\p{L}\p{N}]*|\s*[([][^)\]]*[)\]]\W*)$|(?:ますか|でしょうか|ですか)。$/u;
/** "Want me to:", with the rest of the question in a list. */
const OPENS_A_LIST =
  /(?:^|question: )(?:(?:do you |would you )?(?:want|like|prefer)|should|shall|(?:can|could|are|were|do|did) you)\b.*:$/;

function needOfQuestion(words: string, offersList: boolean): Need {
  if (COURTESY.test(words)) return "none";
  if (ASKS_TO_CHECK.test(words) && !OFFERS.test(words)) return "likely";
  if (ASKS_FOR_HELP.test(words) || ASKS_TO_CHOOSE.test(words)) return "certain";
  if (OFFERS.test(words)) {
    if (offersList || ASKS_TO_GO_ON.test(words)) return "likely";
    return TO_CARRY_OUT.test(words) || words.includes(" or ") ? "unlikely" : "none";
  }
  if (ASKS_TO_GO_ON.test(words)) return "certain";
  return FOLLOW_UP.test(words) || (ASKS_OPINION.test(words) && !offersList) ? "unlikely" : "likely";
}

function needOfStatement(words: string): Need | undefined {
  const isAside = COURTESY.test(words) || (CONDITIONAL.test(words) && !CONDITION_IS_LEAVE.test(words));
  if (!isAside && REQUEST.test(words)) return ASKS_TO_CHECK.test(words) ? "likely" : "certain";
  if (!isAside && HANDS_BACK.test(words)) return "likely";
  if (STATED_OFFER.test(words)) return "unlikely";
  return VOLUNTEERS.test(words) ? "none" : undefined;
}

function listsExamples(lines: Line[], item: number): boolean {
  const opening = plainWords(lines.slice(0, item).findLast((line) => !isListed(line))?.text ?? "");
  return opening.endsWith(":") && !INTRODUCES_QUESTIONS.test(opening) && !/\b(?:i|me|we|you)\b/.test(opening);
}

function closingStart(lines: Line[]): number {
  const prose = lines.flatMap(({ kind }, index) => (kind === "prose" ? [index] : []));
  return prose.at(-1 - MOST_AFTERTHOUGHTS) ?? 0;
}

/** What the reply's last lines ask, in order. A question that the agent goes on to answer is none. */
export function asksOf(lines: Line[], hasLabelledOptions: boolean): Ask[] {
  const start = closingStart(lines);
  return lines.slice(start).flatMap((line, offset) => {
    const index = start + offset;
    const sentences = sentencesOf(line);
    const isExample = isListed(line) && listsExamples(lines, index);
    return sentences.flatMap((text, sentence): Ask[] => {
      const words = plainWords(text);
      const endsLine = sentence === sentences.length - 1;
      const endsReply = endsLine && lines.slice(index + 1).every(isListed);
      const isAddressed = ADDRESSES_SOMEONE.test(words) || OFFERS.test(words) || ASKS_TO_GO_ON.test(words);
      const isRhetorical = /^(?:so |but )?why\b/.test(words) || (line.kind === "heading" && !/\byou\b/.test(words));
      const isAsked =
        (endsReply && line.kind !== "heading") || (!isRhetorical && (isAddressed || ASKS_TO_CHOOSE.test(words)));
      const isAnswered = /^\W*(?:no|yes|nope|not really)[,.]/i.test(sentences[sentence + 1] ?? "");
      const isProposal = OFFERS.test(words) || /^(?:should|shall) /.test(words);
      const isQuestion =
        (QUESTION.test(words) && isAsked && !isAnswered && (isProposal || !isExample)) || OPENS_A_LIST.test(words);
      // A list belongs to the sentence just before it.
      const hasOptions = hasLabelledOptions || (endsLine && isListed(lines[index + 1]));
      const need = isQuestion ? needOfQuestion(words, hasOptions) : needOfStatement(words);
      return need ? [{ line: index, sentence, words, need }] : [];
    });
  });
}
