// A request is a clause that speaks of the work's progress and of nothing else. One word from outside that small
// vocabulary ("the status of the deploy", "what's left in the buffer") makes it about something else.

/** A regular expression's source for any one of the `|`-separated phrases. */
function oneOf(...phrases: string[]): string {
  return `(?:${phrases.join("|")})`;
}

function whole(...phrases: string[]): RegExp {
  return new RegExp(`^${oneOf(...phrases)}$`);
}

function ending(...phrases: string[]): RegExp {
  return new RegExp(`${oneOf(...phrases)}$`);
}

const OPEN = "(?:left|remaining|remains?|open|pending|outstanding|unfinished|incomplete|undone|unchecked)";
const CLOSED = "(?:done|finished|completed?|accomplished|checked|ticked|crossed)";
const TODOS = "(?:(?:todo|task|work|check|punch) ?lists?|todos?|tasks|action items)";
const THINGS = "(?:task|items?|steps?|things?|ones|work|stuff)";
const WE = "(?:we|i|you)";
const VOCABULARY = new Set(
  `left remaining remain remains open pending outstanding unfinished incomplete undone unchecked missing next
  done finished complete completed accomplished checked ticked crossed finish finishing
  todo todos task tasks list lists todolist tasklist checklist check action item items step steps thing things ones
  work stuff status progress state plan agenda plate project session job
  what which how where many much more else all any anything everything other there here it this that these those
  we i you me us the my our your is are am was were do does did have has had got gotten get been be being not
  need needs made should on in of to for with from at off up over through against along and or vs versus like
  far close end still yet now right so again today currently current already exactly really overall total anyway
  moment point full whole entire latest updated active almost nearly go going doing coming comes look looks looking
  tracking say stand stands working progressing getting tackle supposed`.split(/\s+/),
);
/** The few ways in which a request goes on in other words. */
const RIDER = ending(
  ` (?:before|until) ${WE}(?: \\w+){1,4}`,
  " (?:for|on|in) (?:this|the|our) (?:pr|feature|branch|release|ticket|sprint|milestone|refactor)",
  "(?<=(?:left|remains|remaining)(?: for (?:us|me|you))?) to (?:implement|build|fix|wrap up|ship|do (?:on|for|in)(?: \\w+){1,3})",
);

const SUBJECT = `(?:(?:the|my|our|your) )?(?:\\w+ )??(?:${TODOS}|status|progress|list|plan|agenda|plate)(?: status)?`;
/** How a question begins, unlike the end of a statement ("…, which is still open") or a heading ("What to do"). */
const QUESTION = new RegExp(
  `^${oneOf(
    `(?:what|how|where)(?! to )|which (?:${THINGS}|todos|tasks|of|${OPEN})|any|anything|(?:do|did|have) ${WE}`,
    "(?:is|are) (?:there|we|you|everything|anything|all|any|the|much)",
  )}\\b`,
);
/** What makes a question in that vocabulary one about progress. */
const ON_PROGRESS = new RegExp(
  `\\b${oneOf(
    `${OPEN}|in progress|(?:any|much) progress`,
    `^(?:what|which|how many|(?:\\w+ ){0,3}any)(?: \\w+)? (?:todos|tasks)|\\b(?:on|off|from|through|against) ${SUBJECT}`,
    `^(?:what|how) (?:is|are|do|does) (?:the state of )?${SUBJECT}(?:$| (?:is|look|looking|going|coming|say|so far|now|today|again|of|on|for|with))`,
    `^(?:what|how) ${SUBJECT} (?:is|are|looks?)|^(?:where|how) (?:are we|we are|am i|are you).* (?:in|with) ${SUBJECT}`,
    `not\\b.*\\b(?:${CLOSED}|finish)|${CLOSED} (?:yet|so far|today)|to be ${CLOSED}|needs? (?:doing|finishing)`,
    `(?:is|are|been|everything|everything is|${THINGS})(?: all)? ${CLOSED}|^(?:what(?= have ${WE} (?!done))|how (?:much|many)) have ${WE} ${CLOSED}`,
    `^(?:are|have) we (?:\\w+ )?${CLOSED}|^(?:what|how|anything|is there).* to (?:do|go|finish)(?! (?:with|it|this|that))`,
    `^what (?:is|are|comes|(?:should|do) (?:we|i) do) (?:up |the )?next|^what (?:are|were) we working on|^how (?:far|close)(?! is (?:it|this|that))`,
    `^where (?:(?:are|were|am) (?:we|i|things)|we(?: are| were)?|are you(?= at| up))(?: at| up to)?(?: now| right now| today| again| so far| with .*)?$`,
    `^where .*stands?|^how (?:are (?:we|things)|(?:we|things) are|is (?:it|the work)) (?:going|doing|coming|looking|tracking)`,
    "^how .*(?:progressing|getting on|coming along)",
  )}\\b`,
);
/** These ask how to do something, or about a thing that was just named. */
const ON_OTHER =
  /^how (?:do|did|should|to)(?! the)\b|^(?:what|which)\b.* do (?:with|to)\b|^do you have to\b|done is done|^where is|done here|\bshould (?!(?:we|i) do next)/;
const IDIOM = whole(
  `where (?:did )?${WE} (?:leave off|left off|get to|got to)|are we on track|how goes (?:it|the work)`,
  "what next|(?:update|catch) (?:me|us)(?: up)?|bring (?:me|us) up to (?:date|speed)",
);

// A request is taken apart by several small patterns. One large one would take the first hook's whole time to compile.
const SHOW =
  /^(?:show|list out|list|display|reprint|view|(?:pull|bring) up|recap|summari[sz]e|share|go over|run through|check) /;
const SHOW_ME = new RegExp(
  `^${oneOf(
    "(?:show|give|tell|get|read|send|remind|update) (?:me|us)(?: of| about| on)?|(?:walk|run|take) (?:me|us) through",
    "(?:let me|let us|(?:can|could|may) (?:i|we)|(?:i|we) (?:want|would like|need) to) (?:see|have|get|know|view|check|review|look at)",
    "(?:catch|fill) (?:me|us) (?:up|in) on|(?:(?:i|we) )?(?:want|would like|need)(?= an? (?:\\w+ )?(?:status|progress|update))",
  )} `,
);
/** These also name what a program does, so they count only before a word for todos. */
const PRINT = /^(?:print out|print|see) (?=.*(?:todo|task|checklist))/;
const OVERVIEW = /^an? (?:\w+ )?(?:update|summary|overview|rundown|recap|list|look) (?:of|on|at) |^(?:the )?list of /;
const DETERMINER = /^(?:(?:all |all of )?(?:the|my|our|your|this|that)|all|an?) /;
const ADJECTIVES = new RegExp(
  `^(?:(?:${OPEN}|${CLOSED}|current|full|whole|entire|latest|updated|overall|active|quick|short|brief|little) )+`,
);
const AFTERTHOUGHT = ending(
  `(?: (?:again|now|so far|today|${OPEN}|for (?:me|us|today)))+`,
  ` (?:that|which|${WE}) (?:are|have)(?: still)?(?: ${OPEN})?| (?:on|of|with) ${SUBJECT}`,
);
const TODO_NAME = whole(TODOS);
const STATUS_NAME =
  /^(?:(?:(?:todos?|tasks?|work|plan|project) )?(?:status|progress)(?: (?:update|report|check|summary))?|sitrep)$/;
const THINGS_NAME = whole(THINGS, "remaining");
const SAYS_OPEN = new RegExp(`\\b${OPEN}\\b`);
const VAGUE_NAME = /^(?:the|my|our|your) (?:\w+ )?(?:list|plan|agenda)\b|^an? (?:\w+ )?(?:update|rundown|recap)\b/;

const OPENER = oneOf(
  "ok|okay|k|so|and|but|now|well|hey|hi|hello|yo|right|alright|all right|cool|great|good|nice|perfect|awesome|done|yes|yeah|yep",
  "thanks|thank you|thx|please|pls|plz|just|quickly|also|first|then|hmm+|um+|wait|hold on|hang on|btw|anyway|actually|sorry",
  "morning|quick question|quick one|i am back|claude|codex|gemini|tactful|looks good|sounds good|lgtm",
  "(?:can|could|would|will) you|go ahead and|before (?:we|you|i) (?:go on|continue|move on|start|stop|wrap up)",
);
const CLOSER = oneOf("please|pls|plz|thanks|thank you|thx|real quick|quickly|one more time|once more|then|and|claude");
const COURTESY = new RegExp(`^(?:${OPENER}(?: |$))+|(?: ${CLOSER})+$`, "g");

const SPELLINGS: [RegExp, string][] = [
  [/\b(?:wat|wht|waht)(?='?s?\b)/g, "what"],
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

// People put a request at the start or the end. The middle of a long message is pasted material.
const EDGE = 400;
const LONGEST_CLAUSE = 100;
const CLAUSE_BREAK = /[,;:()–—]| -+ | (?:and|but|then|so(?! far)) /;
const NEXT_ORDER = /\bthen\b|;| and (?=continue|carry on|keep going)/;
/** What a sentence that begins so goes on to say is a case, and not a request. */
const SUPPOSITION = /^(?:if|when|whenever|unless|do not|never|stop) (?!you |done|finished|that )/;

/** Whether the person is asking to see the todo list, or how far the work has come. English only. */
export function asksForTodos(prompt: string): boolean {
  const sentences = ownWords(prompt)
    .split(/(?<=[.?!…])\s+|\n/)
    .filter((sentence) => bare(sentence) !== "");
  return sentences.some((sentence, index) => {
    const words = bare(sentence);
    if (SUPPOSITION.test(words)) return false;
    // A bare "status" is also a column, a field and a heading, unless it is the whole message or a question.
    if ((sentences.length === 1 || sentence.includes("?")) && nameIn(words) === "plain") return true;
    // "List todos." is also a line in the description of a todo app, unless the message begins with it.
    if (index === 0 && nameIn(objectOf(bare(sentence.split(NEXT_ORDER)[0] ?? ""), [SHOW, PRINT]))) return true;
    return [words, ...sentence.split(CLAUSE_BREAK).map(bare)].some(isRequest);
  });
}

/** Whether a clause is a request wherever it stands in a message. */
function isRequest(words: string): boolean {
  if (words.length > LONGEST_CLAUSE) return false;
  if (nameIn(objectOf(words, [SHOW_ME]))) return true;
  const shown = objectOf(words, [SHOW, PRINT]);
  if (/^(?:the|my|our|your) .*(?:todo|task list|checklist)/.test(shown) && nameIn(shown)) return true;

  const question = objectOf(words, [SHOW_ME, SHOW]) || words;
  if (IDIOM.test(question)) return true;
  const inVocabulary = question
    .replace(RIDER, "")
    .split(" ")
    .every((word) => VOCABULARY.has(word));
  return inVocabulary && QUESTION.test(question) && ON_PROGRESS.test(question) && !ON_OTHER.test(question);
}

/** What follows one of these verbs; empty if the words begin with none. */
function objectOf(words: string, verbs: RegExp[]): string {
  const verb = verbs.find((pattern) => pattern.test(words));
  return verb ? words.replace(verb, "").replace(OVERVIEW, "") : "";
}

/** Whether the words name the list and nothing more: plainly, or vaguely as "the plan" does. */
function nameIn(words: string): "plain" | "vague" | undefined {
  if (words === "" || words.length > LONGEST_CLAUSE) return undefined;
  const phrase = words.replace(AFTERTHOUGHT, "");
  const noun = phrase.replace(DETERMINER, "").replace(ADJECTIVES, "");
  // "Open items" are todos, and "items" may be anything.
  const openThings = THINGS_NAME.test(noun) && SAYS_OPEN.test(words);
  if (TODO_NAME.test(noun) || STATUS_NAME.test(noun) || openThings) return "plain";
  return VAGUE_NAME.test(phrase) && /^(?:list|plan|agenda|update|rundown|recap)$/.test(noun) ? "vague" : undefined;
}

/** The message in lower case and standard spelling, without code, quotations, bullets and tags. */
function ownWords(prompt: string): string {
  const unfenced = prompt.replace(/(```|~~~)[\s\S]*?(?:\1|$)/g, "\ncode\n").trim();
  const edges = unfenced.length > 2 * EDGE ? `${unfenced.slice(0, EDGE)}_\n_${unfenced.slice(-EDGE)}` : unfenced;
  const words = edges
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/\[thread:[^\]]*\]/g, "")
    .replace(/^[ \t]*(?:>|[-*•] |\/\/|#).*/gm, "quotation")
    .replace(/`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^'\n]*'(?!\w)/g, "quotation");
  return SPELLINGS.reduce((text, [pattern, standard]) => text.replace(pattern, standard), words);
}

/** The words alone, without punctuation, emoji or courtesies. Signs of code stay, so that `$status` matches nothing. */
function bare(text: string): string {
  return text
    .replace(/[^\p{L}\p{N}_=/{}[\]<>$]+/gu, " ")
    .trim()
    .replace(COURTESY, "");
}
