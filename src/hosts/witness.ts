// What a host's transcript says of the time in which Tactful may not have been listening.

import { statSync } from "node:fs";
import type { AgentReport } from "../core/agent.ts";
import type { Conversation } from "../core/conversation.ts";
import { SECOND } from "../core/duration.ts";
import { isOwnMessage } from "../core/message.ts";
import { fields } from "./fields.ts";
import type { Host } from "./host.ts";
import { findHost } from "./index.ts";
import { readTail, TAIL_BYTES } from "./last-row.ts";
import { type TimedReport, Transcriber, type TranscriptFormat } from "./transcriber.ts";

/** The latest prompts, stops and interrupts, from a prompt of the person's on. */
export interface Testimony {
  boundaries: TimedReport[];

  isRunning: boolean;
  /** The last stop is only inferred from words that the model has just said. */
  mayGoOn: boolean;
}

const LONGEST_TAIL = 64 * 1024 * 1024;
/** Until the model has been silent for this long, its latest words may not be its last. */
const LAST_WORD_AFTER = 3 * SECOND;
/** How far apart a hook and its row in the transcript can be. */
const LONGEST_LAG = 5 * SECOND;

/** Undefined if there is no transcript, or none that can be read. */
export function readTestimony(
  format: TranscriptFormat | undefined,
  path: string | undefined,
  now: number,
): Testimony | undefined {
  try {
    if (!format || !path) return undefined;
    const { size } = statSync(path);
    for (let bytes = TAIL_BYTES; bytes <= LONGEST_TAIL; bytes *= 2) {
      const testimony = transcribe(format, readTail(path, bytes), now);
      if (testimony.boundaries.some(isPersonsPrompt)) return testimony;
      if (bytes >= size) return testimony.boundaries.length > 0 ? testimony : undefined;
    }
  } catch {
    // It is missing, or not ours to read.
  }
  return undefined;
}

function transcribe(format: TranscriptFormat, tail: string, now: number): Testimony {
  const transcriber = new Transcriber(format);
  const reports = tail.split("\n").flatMap((line) => {
    try {
      return transcriber.read(fields(JSON.parse(line)));
    } catch {
      // The first row and the last may be cut.
      return [];
    }
  });
  const lastWords = transcriber.finish();
  const boundaries = [...reports, ...lastWords].filter(({ report }) =>
    /^(prompt|stop|interrupt)$/.test(report.signal.type),
  );
  const mayGoOn = lastWords.some(({ at }) => Math.abs(now - at) < LAST_WORD_AFTER);
  return { boundaries, isRunning: transcriber.isRunning, mayGoOn };
}

function isPersonsPrompt({ report: { signal } }: TimedReport): boolean {
  return signal.type === "prompt" && !signal.from && !isOwnMessage(signal.text, true);
}

function is(type: string): (boundary: TimedReport | undefined) => boolean {
  return (boundary) => boundary?.report.signal.type === type;
}

/** Some hosts write a prompt down before they report it. Undefined if nothing earlier was read. */
function beforeNewPrompt(testimony: Testimony | undefined, { turn }: Conversation, now: number): Testimony | undefined {
  const last = testimony?.boundaries.at(-1);
  if (!testimony || !last || !is("prompt")(last) || last.at < Math.max(turn?.endedAt ?? 0, now - LONGEST_LAG))
    return testimony;
  const boundaries = testimony.boundaries.slice(0, -1);
  return boundaries.length > 0 ? { boundaries, isRunning: is("prompt")(boundaries.at(-1)), mayGoOn: false } : undefined;
}

/** The late reports that bring a conversation up to date: none if nothing was missed, and undefined if nobody can tell. */
export function askHost(conversation: Conversation, now: number, isPrompted = false): AgentReport[] | undefined {
  const whole = readTestimony(findHost(conversation.host)?.transcript, conversation.transcript, now);
  const testimony = isPrompted ? beforeNewPrompt(whole, conversation, now) : whole;
  const { host, session, turn, resends, halted, doubt } = conversation;
  const late = ({ at, report }: TimedReport): AgentReport => ({ host, session, signal: report.signal, at });
  const boundaries = testimony?.boundaries ?? [];
  const startedAt = turn?.startedAt ?? conversation.startedAt;
  const isRunning = turn !== undefined && !turn.outcome;

  const esc = boundaries.slice(boundaries.findLastIndex(isPersonsPrompt) + 1).findLast(is("interrupt"));
  const isLastWord = esc === boundaries.at(-1) && !isRunning;
  const unheeded = esc && !halted && (isLastWord || esc.at >= (doubt?.since ?? startedAt)) ? [late(esc)] : [];
  if (resends) return unheeded;
  if (!testimony || testimony.isRunning) return undefined;

  // The first ending since the known turn began is that turn's own. A stop that another follows ended nothing.
  const recent = boundaries.filter(
    (boundary, index) => boundary.at >= startedAt && !(is("stop")(boundary) && is("stop")(boundaries[index + 1])),
  );
  const ending = turn ? recent.findIndex((boundary) => !is("prompt")(boundary)) : 0;
  if (ending === -1) return isRunning && unheeded.length === 0 ? undefined : unheeded;
  const isKnown = turn?.outcome === "interrupted" || (turn?.outcome && is("stop")(recent[ending]));
  const missed = recent.slice(isKnown ? ending + 1 : ending);
  if (testimony.mayGoOn && missed.length > 0) return undefined;
  return [...missed.map(late), ...(esc && missed.includes(esc) ? [] : unheeded)];
}

/** A late stop with the reply that it ended on, or a late prompt with its text, if the transcript has them. */
export function withWords(report: AgentReport, host: Host, testimony: Testimony | undefined): AgentReport {
  const { signal, at = 0, details } = report;
  const boundaries = testimony?.boundaries ?? [];
  const distance = (boundary: TimedReport): number => Math.abs(boundary.at - at);
  // A host writes a turn's end only after all of its stop hooks, however long they take.
  const mayBeIt = (boundary: TimedReport): boolean =>
    distance(boundary) < LONGEST_LAG || (boundary === boundaries.at(-1) && is("stop")(boundary));
  const candidates = boundaries.filter(is(signal.type)).filter(mayBeIt);
  const found = candidates.sort((a, b) => distance(a) - distance(b))[0]?.report.signal;
  if (signal.type === "prompt" && found?.type === "prompt") {
    return { ...report, signal: { ...signal, text: found.text, from: signal.from ?? found.from } };
  }
  if (signal.type !== "stop") return report;
  const reply = found?.type === "stop" ? found.reply : host.lastReply?.(details?.transcript ?? "");
  return { ...report, signal: { ...signal, reply } };
}
