const TAIL = 4000;
const FENCED = /```[\s\S]*?```/g;
const INLINE_CODE = /`[^`]*`/g;
const OPTION = /^(?:[-*+•]|\d{1,2}[.)]|\(?[a-z]\))\s/i;
const MARKER_ONLY = /^(?:\[[^\]]*\]\s*)+$/;
const QUESTION_MARK = /\?(?=$|[\s*_"'”’)\]])|[？؟]/u;
const REQUEST =
  /\b(?:please (?:confirm|choose|pick|tell me|advise|clarify|provide)|(?:let me know|tell me) (?:which|whether|what|how)|waiting (?:for|on) your|i need (?:your|you to))\b/i;

/** The question that a reply ends on, if it ends on one. A list of options may follow it. */
export function closingQuestion(reply: string): string | undefined {
  const lines = reply
    .replace(FENCED, "")
    .slice(-TAIL)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /\p{L}/u.test(line) && !line.startsWith(">") && !MARKER_ONLY.test(line));
  const lastProse = lines.findLastIndex((line) => !OPTION.test(line));
  return lines.slice(Math.max(lastProse, 0)).find((line) => {
    const words = line.replace(INLINE_CODE, "code");
    return QUESTION_MARK.test(words) || REQUEST.test(words);
  });
}
