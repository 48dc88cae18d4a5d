// A request takes one of three forms: the list's name alone ("status"), an order to show it ("show my todos"), or a
// question about progress ("what's left?"). Vague ones ("what next?", "give me the list") take their subject from
// whatever else the message says, so they count only when it says nothing else.

import type { Event } from "../../../core/event.ts";
import { namesListPlainly, namesListVaguely } from "./names.ts";
import { asksAboutProgress, asksWhatNext } from "./questions.ts";
import { patterns } from "./terms.ts";
import { bare, ownSentences } from "./words.ts";

/** Verbs that are plainly addressed to the agent. */
const SHOW_ME = patterns(
  "^(show|give|tell|get|read|send|remind|update) (me|us)( of| about| on)? ",
  "^((walk|run|take) (me|us) through|(catch|fill) (me|us) (up|in) on) ",
  "^(let (me|us)|(can|could|may) (i|we)|(i|we) (want|would like|need) to) (see|have|get|know|view|check|review|look at) ",
  "^((i|we) )?(want|would like|need) (?=an? (\\w+ )?(status|progress|update))",
);
/** Verbs that may also describe what a program does. "Print status" is most often code. */
const SHOW = patterns(
  "^(show|list out|list|display|reprint|view|(pull|bring) up|recap|summari[sz]e|share|go over|run through|check) ",
  "^(print out|print|see) (?=.*(todo|task|checklist))",
);
/** To say that one does not know is to ask. */
const AT_A_LOSS = patterns(
  "^((i|we) )?((have|am|are) )?(\\w+ly |kind of |sort of )?(lost track of|losing track of|forget|forgot|forgotten|not sure|unsure|no idea|wondering) ",
  "^((i|we) )?(do not|cannot|can t) (\\w+ )?(remember|recall|know) ",
);
const OVERVIEW = /^an? (\w+ )?(update|summary|overview|rundown|recap|list|look) (of|on|at) |^(the )?list of /;
const OUR_TODOS = /^(the|my|our|your) .*(todo|task list|checklist)/;

const LONGEST_CLAUSE = 100;
const CLAUSE_BREAK = /[,;:()–—]| -+ | (?:and|but|then|so(?! far)) /;
const NEXT_ORDER = /\bthen\b|;| and (?=continue|carry on|keep going)/;
/** What a sentence that begins so goes on to say is a case, and not a request. */
const SUPPOSITION = /^(if|when|whenever|unless|do not|never|stop) (?!you |done|finished|that |remember |recall |know )/;
/** In "deploy it and tell me the status", the status is that of the order before. */
const OUTCOME_OF_ORDER = / (and|then) \w+ (me|us) the (status|progress|list)\W*$/;

const answers = new WeakMap<object, boolean>();

/** As `asksForTodos`, once for all the rules on a prompt. */
export function promptAsksForTodos({ content }: Pick<Event, "content">): boolean {
  if (!answers.has(content)) answers.set(content, asksForTodos(content.prompt ?? ""));
  return answers.get(content) === true;
}

/** Whether the person is asking to see the todo list, or how far the work has come. English only. */
export function asksForTodos(prompt: string): boolean {
  const sentences = ownSentences(prompt);
  if (isVagueRequest(bare(sentences.join(" ")))) return true;
  return sentences.some((sentence, index) => {
    if (SUPPOSITION.test(bare(sentence))) return false;
    // A bare "status" is also a column, a field and a heading, unless it is the whole message or a question.
    if ((sentences.length === 1 || sentence.includes("?")) && clauses(sentence).some(namesListPlainly)) return true;
    // "List todos." is also a line in the description of a todo app, unless the message begins with it.
    const [firstOrder = ""] = sentence.split(NEXT_ORDER);
    if (index === 0 && clauses(firstOrder).some((words) => namesListPlainly(objectOf(words, SHOW)))) return true;
    return clauses(sentence, ...sentence.replace(OUTCOME_OF_ORDER, "").split(CLAUSE_BREAK)).some(isRequest);
  });
}

function clauses(...texts: string[]): string[] {
  return texts.map(bare).filter((words) => words.length <= LONGEST_CLAUSE);
}

function isVagueRequest(message: string): boolean {
  if (message.length > LONGEST_CLAUSE) return false;
  const object = objectOf(message, [...SHOW_ME, ...SHOW]);
  return namesListVaguely(object) || asksWhatNext(object || message);
}

/** Whether a clause is a request wherever it stands in a message. */
function isRequest(words: string): boolean {
  const [wanted, shown] = [objectOf(words, SHOW_ME), objectOf(words, SHOW)];
  if (namesListPlainly(wanted) || (OUR_TODOS.test(shown) && namesListPlainly(shown))) return true;
  const unknown = objectOf(words, AT_A_LOSS);
  if (namesListPlainly(unknown)) return true;
  return asksAboutProgress(wanted || shown || unknown || words);
}

/** What follows one of these verbs; empty if the words begin with none. */
function objectOf(words: string, verbs: RegExp[]): string {
  const verb = verbs.find((pattern) => pattern.test(words));
  return verb ? words.replace(verb, "").replace(OVERVIEW, "") : "";
}
