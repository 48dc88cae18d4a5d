import { digest } from "../digest.ts";
import { type ToolCall, toolCallOf } from "../tool-call.ts";
import { isShownByHost, type Wait } from "../wait.ts";
import { emit, type Page, type SignalOf } from "./page.ts";

/** Most hosts give a request no id, so its call is known again by what it acts on. */
function targetOf({ line, url, paths }: ToolCall): string | undefined {
  const target = line ?? url ?? paths.join("\n");
  return target ? digest(target) : undefined;
}

export function beginWait(page: Page, { type: kind, request, ...signal }: SignalOf<"permission" | "dialog">): void {
  const { conversation, report, now } = page;
  const { tool, command, input, questions, terms, exclusive, answerable } = signal;
  const call = tool === undefined ? undefined : toolCallOf({ ...signal, tool }, report.cwd);
  const asked = { kind, subagent: report.subagent, request, tool, call: signal.call, target: call && targetOf(call) };
  const id = `w${digest([conversation.id, asked, input, questions]).slice(0, 10)}`;
  // Without an id of the host's, the same request again is a repeat.
  if (conversation.waits?.some((open) => open.id.startsWith(id))) return;
  endExclusiveWaits(page, signal.call);
  const wait = { id: `${id}-${now.toString(36)}`, ...asked, exclusive, answerable, since: now };
  conversation.waits = [...(conversation.waits ?? []), wait];
  const content = { call, command, input, questions, terms };
  emit(page, { kind: "wait.began", data: wait, content });
  emit(page, { kind: "permission.requested", data: { tool, kind: call?.kind }, content });
}

/** Ends those of the host's requests that are settled. Questions are ended by whoever raised them. */
export function endWaits(page: Page, isSettled: (wait: Wait) => boolean = () => true): void {
  const { conversation } = page;
  for (const wait of conversation.waits?.filter((each) => isShownByHost(each) && isSettled(each)) ?? []) {
    conversation.waits = conversation.waits?.filter((each) => each !== wait);
    emit(page, { kind: "wait.ended", data: { id: wait.id, kind: wait.kind }, subagent: wait.subagent });
  }
}

/** Ends the reporter's request of this id, or all of its requests. */
export function endOwnWaits(page: Page, request?: string): void {
  endWaits(page, (wait) => (request ? wait.request === request : wait.subagent === page.report.subagent));
}

export function endExclusiveWaits(page: Page, otherCall: string | undefined): void {
  const { subagent } = page.report;
  endWaits(page, (wait) => wait.exclusive === true && wait.subagent === subagent && wait.call !== otherCall);
}

/** A finished call settles the one wait that held it up, and no other. */
export function endWaitFor(page: Page, call: ToolCall, callId: string | undefined): void {
  const held = page.conversation.waits?.find((wait) => {
    if (!isShownByHost(wait) || wait.subagent !== page.report.subagent) return false;
    if (wait.call && callId) return wait.call === callId;
    if (wait.target) return wait.target === targetOf(call);
    return wait.tool ? wait.tool === call.name : !wait.request;
  });
  endWaits(page, (wait) => wait === held);
  endExclusiveWaits(page, callId);
}
