import { randomUUID } from "node:crypto";
import type { Signal } from "../../core/agent.ts";
import { printableLines } from "../../core/text.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { awaitAnswer } from "../answering.ts";
import { isAllowed } from "../dialogs.ts";
import { nodeTransport } from "../node-link.ts";
import type { Context } from "./api.ts";

export const GUARD_TITLE = "Allow this call?";

interface GuardQuestion {
  conversation: string;
  call: ReportedCall;
  reason: string;
  /** It never rejects. */
  report(signal: Signal): Promise<unknown>;
}

/** Puts a guard's question to the person, here and in their inbox. The first answer counts. */
export async function confirmCall({ ui, signal }: Context, question: GuardQuestion): Promise<boolean> {
  const { conversation, call, reason, report } = question;
  const request = randomUUID();
  const dialog = new AbortController();
  let fromElsewhere: boolean | undefined;

  const deed = call.command ?? [call.tool, ...(call.files ?? call.reads ?? [])].join(" ");
  const atTerminal = ui.confirm(GUARD_TITLE, printableLines(`${reason}\n\n${deed}`), {
    signal: AbortSignal.any(signal ? [signal, dialog.signal] : [dialog.signal]),
  });
  const reported = report({ type: "permission", ...call, request, answerable: true, terms: reason });
  void awaitAnswer(nodeTransport(TACTFUL_ADDRESS), {
    conversation,
    request,
    isOpen: () => !dialog.signal.aborted,
    take(answer) {
      fromElsewhere = isAllowed(answer);
      dialog.abort();
    },
  });
  const isConfirmed = await atTerminal.finally(() => {
    dialog.abort();
    void reported.then(() => report({ type: "settled", request }));
  });
  return fromElsewhere ?? isConfirmed;
}
