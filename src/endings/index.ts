import type { EndingKind } from "../core/conversation.ts";
import { type Ask, asksOf } from "./asks.ts";
import { ASKS_TO_CHOOSE, FINISHED, UNFINISHED } from "./cues.ts";
import { closingLines, isListed, type Line, plainWords, sentencesOf } from "./lines.ts";

export interface Ending {
  kind: EndingKind;
  /** What it asks, and then the options, a line each. */
  question?: string;
}

const LABELLED_OPTION = /^\W*(?:(?:option|approach|alternative) \w\b|\(?[a-d][).:] )/i;
const WORDS_TO_STAND_ALONE = 3;

/** How an agent's last reply in a turn ends. */
export function readEnding(reply: string): Ending {
  const lines = closingLines(reply);
  const hasLabelledOptions = lines.filter(({ text }) => LABELLED_OPTION.test(text)).length > 1;
  const asks = asksOf(lines, hasLabelledOptions);
  const [first] = asks;
  if (!first) return { kind: "done" };

  const said = lines.flatMap(sentencesOf).map(plainWords);
  const isUnfinished = said.some((words) => UNFINISHED.test(words));
  // What is listed after a question is an option, however much "Removed after a day" sounds like a report.
  const reported = lines
    .filter((line, index) => index <= first.line || !isListed(line))
    .flatMap(sentencesOf)
    .map(plainWords);
  const isFinished =
    !isUnfinished && reported.some((words) => FINISHED.test(words) && !asks.some((ask) => ask.words === words));
  const blocks = ({ need }: Ask): boolean =>
    need === "certain" || (need === "likely" && !isFinished) || (need === "unlikely" && isUnfinished);
  return { kind: asks.some(blocks) ? "blocked" : "offer", question: wholeQuestion(lines, first) };
}

function wholeQuestion(lines: Line[], first: Ask): string {
  let start = first.line;
  while (start > 0 && isListed(lines[start])) start--;
  const [opening, ...following] = lines.slice(start);
  const sentences = opening ? sentencesOf(opening) : [];
  // "Thoughts?" and "Awaiting your approval." mean little without the sentence before them.
  const standsAlone = first.words.split(" ").length >= WORDS_TO_STAND_ALONE && !first.words.endsWith(".");
  const from = start < first.line ? sentences.length - 1 : Math.max(0, first.sentence - (standsAlone ? 0 : 1));
  const options = following.some(isListed) ? [] : optionsBefore(lines.slice(0, start), first);
  return [sentences.slice(from).join(" "), ...[...following, ...options].map(({ text }) => text)]
    .map((text) => text.replace(/\*\*|^#+ /g, ""))
    .join("\n");
}

/** Those that are labelled as options or, if the question is which, the list just before it. */
function optionsBefore(lines: Line[], { words, sentence }: Ask): Line[] {
  const labelled = lines.filter(({ text }) => LABELLED_OPTION.test(text));
  if (labelled.length > 1) return labelled;
  if (sentence > 1 || !(ASKS_TO_CHOOSE.test(words) || /\b(?:which|pick|choose|these)\b/.test(words))) return [];
  // A recommendation may stand between the list and the question.
  const upToList = isListed(lines.at(-1)) ? lines : lines.slice(0, -1);
  return upToList.slice(upToList.findLastIndex((line) => !isListed(line)) + 1).filter(({ kind }) => kind === "item");
}
