// The only two ways in which a conversation is written. Both are the ledger's, and both run within a `write`.

import { resolve } from "node:path";
import { type AgentReport, conversationId } from "../../core/agent.ts";
import { type Conversation, stateOf } from "../../core/conversation.ts";
import type { Event, EventDraft } from "../../core/event.ts";
import { enter, type LedgerEntry } from "../../core/ledger/entries.ts";
import { advance, type LedgerStep } from "../../core/ledger/index.ts";
import { readEnding } from "../../endings/index.ts";
import type { Base } from "../base.ts";

const MOST_FILES = 200;

/** Books a host's report. Returns what it changed, with the events still to emit; undefined if it is a repeat. */
export function bookReport(base: Base, report: AgentReport, now: number): LedgerStep | undefined {
  const { store, machine, bulletins } = base;
  const previous = store.conversations.get(conversationId(report));
  if (!previous && report.unowned) return undefined;
  const ending = report.signal.type === "stop" ? readEnding(report.signal.reply ?? "").kind : undefined;
  const step = advance(previous, report, now, ending);
  if (step.events.some(({ id }) => id && store.events.has(id))) return undefined;

  const { cwd } = report;
  const hasMoved = cwd !== undefined && cwd !== step.conversation.cwd && (!report.subagent || !previous);
  const conversation = hasMoved
    ? enter(step.conversation, { type: "moved", cwd, project: machine.projectOf(cwd) }, now)
    : step.conversation;
  store.conversations.put(conversation);
  if (!previous || previous.waits !== conversation.waits || stateOf(previous, now) !== stateOf(conversation, now))
    bulletins.changed();
  return { ...step, conversation, events: [...filesWritten(base, report, conversation, step.events), ...step.events] };
}

/** Books what Tactful or the person did to a conversation, if there is one by this id. */
export function book({ store, clock }: Base, id: string | undefined, entry: LedgerEntry): void {
  const conversation = store.conversations.get(id);
  if (conversation) store.conversations.put(enter(conversation, entry, clock.now()));
}

/** Keeps a conversation's waits in step with the questions that features raise and settle. */
export function bookQuestion(base: Base, event: Event): void {
  const { kind, data, conversation } = event as Event<"wait.began" | "wait.ended">;
  if (data.kind !== "question") return;
  if (kind === "wait.began") book(base, conversation, { type: "wait began", wait: data });
  else if (kind === "wait.ended") book(base, conversation, { type: "wait ended", id: data.id });
  base.bulletins.changed();
}

function filesWritten(
  { machine }: Base,
  report: AgentReport,
  { cwd }: Conversation,
  events: EventDraft[],
): EventDraft[] {
  const { signal } = report;
  const call = events.find(({ kind }) => kind === "tool.finished");
  if (signal.type !== "tool.finished" || !signal.ok || !call || call.origin === "replay") return [];
  const { origin, turn, subagent } = call;
  return (signal.files ?? []).slice(0, MOST_FILES).map((file) => {
    const path = resolve(report.cwd ?? cwd ?? "/", file);
    return { kind: "file.written", origin, turn, subagent, project: machine.projectOf(path), data: { path } };
  });
}
