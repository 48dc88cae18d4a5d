// People put a request at the start or the end. The middle of a long message is pasted material.
const EDGE = 400;

const FENCED_CODE = /(```|~~~)[\s\S]*?(\1|$)/g;
const QUOTED_LINE = /^[ \t]*(>|[-*•] |\/\/|#).*/gm;
const QUOTED_SPAN = /`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^'\n]*'(?!\w)/g;
const THREAD_TAG = /\[thread:[^\]]*\]/g;

const SPELLINGS: [RegExp, string][] = [
  [/\b(wat|wht|waht)(?='?s?\b)/g, "what"],
  [/\b(what|where|how)'?s\b|\b(it|there|that)'s\b/g, "$1$2 is"],
  [/\blet'?s\b/g, "let us"],
  [/\blemme\b/g, "let me"],
  [/\bgimme\b/g, "give me"],
  [/\bwanna\b/g, "want to"],
  [/\b(have|has|is|are|do|does|did)n'?t\b/g, "$1 not"],
  [/'re\b| r\b/g, " are"],
  [/'ve\b/g, " have"],
  [/'d\b/g, " would"],
  [/'m\b/g, " am"],
  [/\bu\b/g, "you"],
  [/\bto[- ]?do'?s\b/g, "todos"],
  [/\bto-do\b|\bto do(?= list)/g, "todo"],
];

const OPENERS = [
  "ok|okay|k|right|alright|all right|cool|great|good|nice|perfect|awesome|done|yes|yeah|yep|looks good|sounds good|lgtm",
  "hey|hi|hello|yo|morning|i am back|claude|codex|gemini|tactful",
  "so|and|but|now|well|just|quickly|also|first|then|hmm+|um+|wait|hold on|hang on|btw|anyway|actually",
  "thanks|thank you|thx|please|pls|plz|sorry|quick question|quick one|(can|could|would|will) you|go ahead and",
  "before (we|you|i) (go on|continue|move on|start|stop|wrap up)",
].join("|");
const CLOSERS = "please|pls|plz|thanks|thank you|thx|real quick|quickly|one more time|once more|then|and|claude";
const COURTESIES = new RegExp(`^((${OPENERS})( |$))+|( (${CLOSERS}))+$`, "g");

/** What the person says in their own words, in lower case and standard spelling. Code and quotations become a word. */
export function ownSentences(prompt: string): string[] {
  const unfenced = prompt.replace(FENCED_CODE, "\ncode\n").trim();
  const edges = unfenced.length > 2 * EDGE ? `${unfenced.slice(0, EDGE)}_\n_${unfenced.slice(-EDGE)}` : unfenced;
  const words = edges
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(THREAD_TAG, "")
    .replace(QUOTED_LINE, "quotation")
    .replace(QUOTED_SPAN, "quotation");
  return SPELLINGS.reduce((text, [pattern, standard]) => text.replace(pattern, standard), words)
    .split(/(?<=[.?!…])\s+|\n/)
    .filter((sentence) => bare(sentence) !== "");
}

/** The words alone, without punctuation, emoji or courtesies. Signs of code stay, so that `$status` matches nothing. */
export function bare(text: string): string {
  return text
    .replace(/[^\p{L}\p{N}_=/{}[\]<>$]+/gu, " ")
    .trim()
    .replace(COURTESIES, "");
}
