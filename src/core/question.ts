import { withoutFencedCode } from "./text.ts";

const TAIL = 4000;
const INLINE_CODE = /`[^`]*`/g;
const OPTION = /^(?:[-*+•]|\d{1,2}[.)]|\(?[a-z]\))\s/i;
const MARKER_ONLY = /^(?:\[[^\]]*\]\s*)+$/;
const QUESTION_MARK = /\?(?=$|[\s*_"'”’)\]])|[？؟]/u;
const REQUEST =
  /\b(?:please (?:confirm|choose|pick|tell me|advise|clarify|provide)|(?:let me know|tell me) (?:which|whether|what|how)|waiting (?:for|on) your|i need (?:your|you to))\b/i;

/** How many lines of prose may follow a question that is still the reply's last word. */
const MOST_AFTERTHOUGHTS = 2;
const ENDS_ASKING = /[?？؟][\s*_"'”’)\]]*$/u;
const RHETORICAL = /^#|^\W*why\b/i;

/** The question that a reply ends on, if it ends on one. Options, code and a remark or two may follow it. */
export function closingQuestion(reply: string): string | undefined {
  const lines = withoutFencedCode(reply)
    .slice(-TAIL)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /\p{L}/u.test(line) && !line.startsWith(">") && !MARKER_ONLY.test(line));
  const prose = lines.flatMap((line, index) => (OPTION.test(line) ? [] : [index]));
  const [first = 0, last = 0] = [prose.at(-1 - MOST_AFTERTHOUGHTS), prose.at(-1)];
  return lines.find((line, index) => {
    const words = line.replace(INLINE_CODE, "code");
    if (index >= last) return QUESTION_MARK.test(words) || REQUEST.test(words);
    return index >= first && ENDS_ASKING.test(words) && !RHETORICAL.test(words);
  });
}
