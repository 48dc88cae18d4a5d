/** A reply's ending is decided within this many characters of its end, so the work does not grow with its length. */
const TAIL = 6000;

const FENCE = /^(?:`{3,}|~{3,})([^`]*)$/;
const ITEM = /^(?:\*\*|#+ )?(?:[-*+•] |\d{1,2}[.)、]|\(?[a-z]\)|[a-d][.:] |(?:option|approach|alternative) \w\b)/i;
/** A quotation, a table's row, or tags such as `[thread:login]`. */
const NOT_SAID = /^(?:>|\||(?:\[[^\]]*\]+\s*)+$)/;
/** Code, links and quotations, whose question marks ask nothing. */
const NOT_OWN_WORDS = /`[^`]*`|https?:\/\/\S*[\w/]|"[^"]{1,200}"|“[^”]{1,200}”/g;
const SENTENCE_END = /(?<=[.!?][*_)]{0,3})(?<!\b(?:e\.g|i\.e|vs|etc)\.|^\W*\w{1,2}\.)(?=\s)|(?<=[。！？؟])/u;

export interface Line {
  text: string;
  /** `detail` is indented under an item. */
  kind: "prose" | "item" | "detail" | "heading";
}

export function isListed(line: Line | undefined): boolean {
  return line?.kind === "item" || line?.kind === "detail";
}

function kindOf(raw: string): Line["kind"] {
  if (/^\s{2,}/.test(raw)) return "detail";
  if (ITEM.test(raw.trim())) return "item";
  return raw.startsWith("#") ? "heading" : "prose";
}

/** What the agent says itself, without code. It is read backwards, since the tail may begin inside a code block. */
export function closingLines(reply: string): Line[] {
  let lines: Line[] = [];
  let isCode = false;
  for (const raw of reply.slice(-TAIL).split(/\r?\n/).reverse()) {
    const text = raw.trim();
    const language = FENCE.exec(text)?.[1];
    if (language && !isCode) lines = [];
    else if (language !== undefined) isCode = !isCode;
    else if (!isCode && /\p{L}/u.test(text) && !NOT_SAID.test(text)) lines.push({ text, kind: kindOf(raw) });
  }
  return lines.reverse();
}

export function sentencesOf({ text }: Line): string[] {
  let end = 0;
  // Blanked to the same length, so that no sentence ends inside a quotation.
  const blanked = text.replace(NOT_OWN_WORDS, (words) => "x".repeat(words.length)).split(SENTENCE_END);
  const sentences = blanked.map(({ length }) => {
    end += length;
    return text.slice(end - length, end).trim();
  });
  return sentences.filter((sentence) => /\p{L}/u.test(sentence));
}

/** In lower case, without markup, and with "that" for what is not the agent's own words. */
export function plainWords(text: string): string {
  return text
    .replace(NOT_OWN_WORDS, "that")
    .replace(/[*_#]/g, "")
    .replace(/’/g, "'")
    .replace(/^[^\p{L}\p{N}]*(?:(?:\d{1,2}|[a-z])[.)] )?/iu, "")
    .toLowerCase()
    .trim();
}
