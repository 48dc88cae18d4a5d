import { DONE, fits, OPEN, patterns, THE_LIST, THINGS, WE } from "./terms.ts";

/** One word from outside it ("the status of the deploy", "what's left in the buffer") means another subject. */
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

/** The few ways in which "what's left" goes on in other words. */
const RIDER = new RegExp(
  [
    ` (before|until) ${WE}( \\w+){1,4}$`,
    " (for|on|in) (this|the|our) (pr|feature|branch|release|ticket|sprint|milestone|refactor)$",
    "(?<=(left|remains|remaining)( for (us|me|you))?) to (implement|build|fix|wrap up|ship|do (on|for|in)( \\w+){1,3})$",
  ].join("|"),
);

/** How a question begins, unlike the end of a statement ("…, which is still open") or a heading ("What to do"). */
const OPENINGS = patterns(
  "^(what|how|where)\\b(?! to )",
  `^which (${THINGS}|todos|tasks|of|${OPEN})\\b`,
  `^(any|anything|(do|did|have) ${WE})\\b`,
  "^(is|are) (there|we|you|everything|anything|all|any|the|much)\\b",
);

const ON_WHAT_IS_OPEN = [
  `\\b${OPEN}\\b`, // what is left
  `\\bnot\\b.*\\b(${DONE}|finish)\\b`, // what have we not finished
  `\\b(to be ${DONE}|needs? (doing|finishing))\\b`, // what needs doing
  "^(what|how|anything|is there).* to (do|go|finish)\\b(?! (with|it|this|that|next))", // how many to go
  "^what ((are|were) we|we (are|were)) working on\\b",
  "^what (were we|we were) doing$",
];
const ON_WHAT_IS_DONE = [
  `\\b${DONE} (yet|so far|today)\\b`, // what got done today
  `\\b(is|are|been|everything|${THINGS})( all)? ${DONE}\\b`, // is everything done
  `^(what(?! have ${WE} done)|how (much|many)) have ${WE} ${DONE}\\b`, // what have you completed
  `^(are|have) we (\\w+ )?${DONE}\\b`, // are we nearly done
];
const ON_THE_LIST = [
  "^(what|which|how many|(\\w+ ){0,3}any)( \\w+)? (todos|tasks)\\b", // what tasks do we have
  `^(what|which)\\b.* next (tasks?|todos?|(in|of) ${THE_LIST})$`, // what is the next task
  `\\b(on|off|from|through|against) ${THE_LIST}\\b`, // anything else on the list
  `^(what|how) (is|are|do|does) (the state of )?${THE_LIST}$`, // what is the status
  `^(what|how) (is|are|do|does) (the state of )?${THE_LIST} (is|look|looking|going|coming|say|so far|now|today|again|of|on|for|with)\\b`,
  `^(what|how) ${THE_LIST} (is|are|looks?)\\b`, // (tell me) what the status is
  `^(where|how) (are we|we are|am i|are you).* (in|with) ${THE_LIST}\\b`, // where are we in the plan
];
const ON_HOW_FAR = [
  "\\b(in|any|much) progress\\b",
  "^how (far|close)\\b(?! is (it|this|that))",
  "^how (are (we|things)|(we|things) are|is (it|the work)) (going|doing|coming|looking|tracking)\\b",
  "^how .*(progressing|getting on|coming along)\\b",
  "^where .*stands?\\b",
  "^where ((are|were|am) (we|i|things)|we( are| were)?|are you(?= at| up))( at| up to)?( now| right now| today| again| so far| with .*)?$",
];
const ON_PROGRESS = patterns(...ON_WHAT_IS_OPEN, ...ON_WHAT_IS_DONE, ...ON_THE_LIST, ...ON_HOW_FAR);

/** These use the same words to ask how to do something, or about a thing that was just named. */
const ON_SOMETHING_ELSE = patterns(
  "^how (do|did|should|to)\\b(?! the)", // how do I finish it
  "^(what|which)\\b.* do (with|to)\\b", // what do we do with the open ones
  "\\bshould (?!(we|i) do next)", // what should the status be
  "^do you have to\\b|^where is|done is done|done here",
);

const IDIOMS = patterns(
  `^where (did )?${WE} (leave off|left off|get to|got to)$`,
  "^(are we on track|how goes (it|the work))$",
  "^((update|catch) (me|us)( up)?|bring (me|us) up to (date|speed))$",
);

const WHAT_NEXT = patterns(
  `^what( is| are| comes| (should|do|shall) ${WE} (do|tackle|work on))?( up| the)? next( ${THINGS})?( for (us|me))?( now)?$`,
);

/** Whether the words ask for the next step, without saying of what. */
export function asksWhatNext(words: string): boolean {
  return fits(words, WHAT_NEXT);
}

/** Whether the words ask how far the work has come, and nothing else. */
export function asksAboutProgress(words: string): boolean {
  if (fits(words, IDIOMS)) return true;
  const core = words.replace(RIDER, "").split(" ");
  if (!core.every((word) => VOCABULARY.has(word))) return false;
  return fits(words, OPENINGS) && fits(words, ON_PROGRESS) && !fits(words, ON_SOMETHING_ELSE);
}
