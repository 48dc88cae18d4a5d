import { ASKING, FILLER, pattern, QUESTION_WORD, TASK_VERB } from "./pattern.ts";

/** `outright` announces a new task, an `aside` means to come back, and a `stock` phrase may mean nothing. */
export type Cue = "outright" | "aside" | "stock" | "none";

/** An announcement further in than this is more likely part of pasted text. */
const OPENING_CHARS = 300;

const WHOLLY = pattern`completely|totally|entirely`;
const OTHER = pattern`(?:(?:${WHOLLY}|whole|brand)[ -])?(?:new|different|separate|unrelated|fresh)
  (?:,? (?:and )?(?:different|unrelated|separate))?`;
const SUBJECT = pattern`(?:topic|subject|task)`;
/** A merely "different problem" is what turns up in the middle of debugging. */
const MATTER = pattern`(?:${WHOLLY} different|(?:${WHOLLY} )?(?:unrelated|separate)) (?:thing|question|issue|problem|matter|project|request)
  |different (?:question|matter|project|request)`;
const SOMETHING_ELSE = pattern`something (?:${WHOLLY} )?(?:else|different|new|unrelated)(?: entirely| altogether)?`;
const NEW_THING = pattern`(?:an? |one )?(?:${OTHER} ${SUBJECT}|${MATTER})|another (?:topic|subject)|${SOMETHING_ELSE}`;

const ANNOUNCEMENT = pattern`
  (?:(?:here'?s|here is|this is|i have|i've got|time for|on ?to|for) )?(?:(?:an? )?${OTHER} ${SUBJECT}|(?:an? )?${MATTER})
  |(?:for|on ?to|time for) (?:${NEW_THING})|something ${WHOLLY} (?:different|unrelated|else)
  |(?:(?:i'?m|we're) )?${ASKING}(?:(?:switch|mov|chang|jump|turn|shift|pivot)(?:e|ing)? (?:on |over )?(?:on)?to
    |start(?:ing)?(?: on)?|begin|work(?:ing)? on|talk about|discuss|tackle) (?:${NEW_THING})
  |${ASKING}do (?:(?:an? )?${OTHER} ${SUBJECT}|something ${WHOLLY} (?:different|unrelated|else))
  |(?:(?:i'?m|we're) )?${ASKING}(?:${WHOLLY} )?(?:switch|chang|shift)(?:e|ing)? (?:gears|topics?|subjects?|tasks)
  |(?:let'?s change|changing|to change|(?:can|could) we change|i(?: want|'d like) to change) the (?:subject|topic)
  |(?:a )?(?:(?:complete|total) )?change of (?:topic|subject|task)|(?:topic|subject|task|context) (?:change|switch|shift)
  |on (?:an? ${OTHER}|another) (?:note|topic|subject)|(?:next|another) topic
  |(?:${WHOLLY} )?unrelated(?: to (?:that|this|the above|all that))?(?=[:,]| ?[—–-] | but )
  |forget (?:about )?(?:all (?:of )?(?:that|this)|everything (?:above|so far)|the (?:above|previous (?:task|topic)))`;

/** What follows an announcement: a pause, or the start of a request. A noun would make it part of the sentence. */
const PAUSE = pattern`(?: (?:now|here|entirely|completely|altogether|please|for you|(?:for )?today|real quick|for a \w+|\((?:part )?1(?:/| of )\d\))){0,2}[*_\])]{0,2}
  (?: ?(?:[:,;!?—–\n]|\.(?!\w)|-(?!\w)|$)|(?<=[*\])])[ ]
  | (?=but\b|and (?:talk|discuss|look|work)\b|${QUESTION_WORD}|(?:can|could) (?:you|we)\b|i\b|let'?s\b|please\b|${TASK_VERB} (?:an?|the|me|my|our)\b))`;

const LEADS_IN = pattern`let'?s (?:(?:start|move on to|switch to) an? ${OTHER} (?:topic|subject) about|(?:switch|change) (?:topics?|subjects?) to)[ ]`;

const TRANSLATED = pattern`(?:(?:好的?|现在|我们|咱们|那|では|じゃあ)[, ]?){0,3}
  (?:换个?话题|换一个话题|换个任务|新的?话题|新的?任务|換個話題|新話題|另一个话题|話は変わ(?:りますが|るけど|って)|話題を変え(?:ます|ましょう|て)
  |(?:新しい|別の)(?:話題|トピック|タスク|件)(?:です)?|(?:새로운|새|다른) (?:주제|작업)(?:입니다|인데)?|เปลี่ยนเรื่อง|หัวข้อใหม่
  |nuevo tema|nueva tarea|otro tema|cambi(?:o|ando) de tema|nouveau sujet|nouvelle tâche|autre sujet|changeons de sujet
  |neues thema|anderes thema|neue aufgabe|themenwechsel|novo (?:tópico|assunto)|mudando de assunto|nuovo argomento
  |(?:новая|другая) (?:тема|задача)|сменим тему)吧?(?: ?[:,.;!。、—–\n-]|$| (?=[\u0e00-\u0e7f]))`;

const SENTENCE_START = pattern`(?:^(?:\[thread:[^\]]{1,41}\] ?)?|[.!?;] |[。!—–] ?|, (?=(?:now|so|let'?s) )|\n| - )[#*_[( ]{0,4}`;
const ACKNOWLEDGED = pattern`(?:(?:that|it|this) (?:works|worked|is done|is fixed)|that's (?:done|fixed|it)|enough of that|(?:set|put|leave) that aside), `;
const OUTRIGHT = pattern`${SENTENCE_START}${FILLER}${ACKNOWLEDGED}?(?:${ANNOUNCEMENT}${PAUSE}|${LEADS_IN}|${TRANSLATED})`;

/** Announcements that mean a new task whatever follows, unless they are hedged. The others are also said within a task. */
const FIRM = pattern`topic|subject|task|gears|mov(?:e|ing) on|${WHOLLY}|${TRANSLATED}`;
const HEDGED = pattern`(?:\b(?:this is|for an? ${OTHER}|separate|task (?:switch|change))|^\W*(?:start|begin))\b(?!.*:)
  |\bquestion\b|^(?!.*\b(?:can|could|shall)\b).*\?$`;

const BRIEFLY = pattern`(?:quick|brief|small|short|random|tiny)`;
const ASIDE = pattern`${SENTENCE_START}${FILLER}(?:before [\w ]{1,30}, )?(?:(?:i have|i've got|just|as) )?(?:an? |one )?(?:
  ${BRIEFLY},? (?:(?:and |but )?(?:unrelated|off[ -]topic|side|separate|different) (?:question|thing|one|note|task|topic)|aside|tangent|detour)
  |(?:unrelated|off[ -]topic),? ${BRIEFLY} (?:question|thing|one)|${BRIEFLY} question,? \(?(?:unrelated|off[ -]topic)
  |${BRIEFLY} question (?:on|about) something (?:else|different|unrelated)|unrelated(?=,? but\b)
  |(?:side|random|unrelated|off[ -]topic) question|side ?note|aside|tangent|(?:slightly )?off[ -]topic
  )${PAUSE}|题外话|顺便问|余談ですが|ちなみに`;
const COMING_BACK = pattern`\b(?:for (?:a|one) (?:sec|second|moment|minute|bit)|real quick|before (?:we|you|i) (?:continue|go on|carry on|forget)
  |(?:then|we'll|i'll|we can|and) (?:get|go|come|switch|head) (?:right )?back|then back to|while (?:that|it|this) (?:runs|builds|is running))\b`;

const STOCK = pattern`${SENTENCE_START}(?:(?:ok(?:ay)?|oh|so|and|now|well),? )?(?:anyways?|by the way|btw|speaking of|incidentally
  |moving on|let'?s move on|let'?s talk about|(?:another|different) (?:thing|question|issue|problem)|next up|(?:the )?next (?:task|problem|issue|thing)|separately)\b`;

const MORE_COMING = pattern`\b(?:more (?:(?:details?|context|info(?:rmation)?) )?(?:is |are )?(?:coming|to come|to follow|follows|in a (?:sec|second|moment|minute))
  |(?:details|the rest) (?:to follow|follows?|(?:is |are )?coming)|(?:in|for) (?:my|the) (?:next|following) (?:few )?(?:messages?|prompts?)(?! (?:on|in|from|of) )
  |(?:i'll|i will|i'm going to|i'm about to|let me) (?:now |first )?(?:paste|send|explain (?:further|more)|elaborate|finish explaining)
  |(?:don't|do not) (?:start|answer|reply|respond|do anything) (?:just )?(?:yet|until)|wait (?:for|until) (?:the rest|my|i)
  |bear with me|to be continued|i'm not (?:done|finished)|part (?:1|one) of)\b|\(1/\d\)|(?:^|[.!?,] )(?:hold on|hang on|one sec)\W*$|(?::|\.\.\.)$`;

export type Relation = "new" | "old" | "unclear";

interface Cues {
  cue: Cue;
  /** The message without its announcement and what came before it. */
  subject: string;
}

function split(expression: RegExp, text: string): { phrase: string; subject: string } | undefined {
  // What follows a line that ends in a colon is a list or a paste, not the writer's announcement.
  const match = expression.exec(text.replace(/:\n[\s\S]*/, ":"));
  if (!match || match.index >= OPENING_CHARS) return undefined;
  return { phrase: match[0].trim(), subject: text.slice(match.index + match[0].length) };
}

/**
 * `voice` is the writer's own text, without quotations: a quoted cue is no cue.
 * `relate` says what the words after an announcement are about, which decides a loose one such as "Forget all that".
 */
export function findCue(voice: string, relate: (subject: string) => Relation): Cues {
  const text = voice.replace(/[ \t]+/g, " ").replace(/\s*\n\s*/g, "\n");
  const aside = split(ASIDE, text);
  if (aside) return { cue: "aside", subject: aside.subject };
  const announced = split(OUTRIGHT, text);
  if (!announced) return { cue: split(STOCK, text) ? "stock" : "none", subject: text };

  const { phrase, subject } = announced;
  const firm = FIRM.test(phrase) && !HEDGED.test(phrase);
  const relation = relate(subject.trim());
  // An email has a subject too.
  const staysOnTopic = firm ? relation === "old" && /subject/i.test(phrase) : relation !== "new";
  if (staysOnTopic) return { cue: "stock", subject: text };
  const onlyAsks = !firm && (subject.includes("?") || /question/i.test(phrase));
  return { cue: onlyAsks || COMING_BACK.test(text) ? "aside" : "outright", subject };
}

export const saysMoreIsComing = (voice: string): boolean => MORE_COMING.test(voice);
