import type { Trace } from "./memory.ts";
import { lastByOther, lastBySame, type Prompt, recall, type Signals, shared } from "./prompt.ts";
import { terms, weightOf } from "./words.ts";

function inCommon(values: number[], known: number[] = []): number[] {
  const set = new Set(known);
  return values.filter((value) => set.has(value));
}

/** The share of the prompt that is already known, pulled toward zero when it has few terms. */
function coverage({ trace }: Prompt, known: number[] | undefined): number {
  return weightOf(inCommon(trace.terms, known)) / (weightOf(trace.terms) + 0.5);
}

function cosine({ trace }: Prompt, turn: Trace | undefined): number {
  const known = turn?.terms ?? [];
  return weightOf(inCommon(trace.terms, known)) / Math.sqrt((weightOf(trace.terms) + 1) * (weightOf(known) + 1));
}

/** How much of what the last three exchanges keep returning to is in the prompt. */
function focus(prompt: Prompt): number {
  const seen = new Set<number>();
  const repeated = new Set<number>();
  for (const term of recall(prompt, 6)) (seen.has(term) ? repeated : seen).add(term);
  return Math.sqrt(inCommon(prompt.specific, [...repeated]).length / (repeated.size + 1));
}

/** Whether the last turn itself stayed on the subject: a conversation that has just moved seldom moves again. */
function steadiness({ memory }: Prompt): number {
  const [last, ...before] = memory.recent.slice(0, 4).map((turn) => turn.terms);
  return last ? inCommon(last, before.flat()).length / (last.length + 1) : 0;
}

/** Whether it puts a question about something that the last exchange did not mention. */
function asksAboutNew(prompt: Prompt): boolean {
  const asked = terms(prompt.voice.split(/[.!,\n]/).findLast((clause) => clause.includes("?")) ?? "");
  return asked.length > 0 && inCommon(asked, recall(prompt, 2)).length === 0;
}

const novelty = (prompt: Prompt, turns: number): number =>
  Math.log1p(Math.min(12, prompt.specific.length - shared(prompt, turns)));

/** Which words, files and identifiers the prompt has in common with earlier turns. */
export const LEXICAL: Signals = {
  coveredByReply: (prompt) => Math.sqrt(coverage(prompt, lastByOther(prompt)?.terms)),
  coveredByLastPrompt: (prompt) => Math.sqrt(coverage(prompt, lastBySame(prompt)?.terms)),
  coveredByRecent: (prompt) => coverage(prompt, recall(prompt, 4)),
  coveredByAll: (prompt) => coverage(prompt, [...recall(prompt), ...prompt.memory.older]),
  nearReply: (prompt) => Math.sqrt(cosine(prompt, lastByOther(prompt))),
  nearLastPrompt: (prompt) => Math.sqrt(cosine(prompt, lastBySame(prompt))),
  nearestTurn: (prompt) => Math.max(0, ...prompt.memory.recent.slice(0, 6).map((turn) => cosine(prompt, turn))),
  nothingShared: (prompt) => prompt.specific.length >= 2 && shared(prompt, 4) === 0,
  newToExchange: (prompt) => novelty(prompt, 2),
  newToRecent: (prompt) => novelty(prompt, 10),
  asksAboutNew,
  focus,
  knownName: (prompt) => inCommon(prompt.trace.names, recall(prompt, 4, "names")).length > 0,
  onlyNewNames: (prompt) =>
    prompt.trace.names.length > 0 && inCommon(prompt.trace.names, recall(prompt, 10, "names")).length === 0,
  knownPhrases: (prompt) => Math.log1p(Math.min(4, inCommon(prompt.trace.pairs, recall(prompt, 4, "pairs")).length)),
  contextSize: (prompt) => Math.log1p(new Set(recall(prompt, 4)).size),
  steadiness,
};
