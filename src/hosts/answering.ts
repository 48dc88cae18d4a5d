// Bundled into the adapters that run inside a host, like link.ts.

import type { Answer } from "../core/wait.ts";
import { LONG_POLL_MS, PATIENCE_MS, RESEND_MS, type Transport } from "./link.ts";

/** What the daemon says to an adapter that waits for the person's answer. An empty one means ask again. */
export interface AnswerOrder {
  answer?: Answer;
  /** After this the person has been told that the answer failed, so it must not be given. */
  deadline?: number;
  /** The request has been settled in another way. */
  over?: true;
}

/** A dialog that the host shows, and that can also be closed from outside. */
export interface OpenRequest {
  conversation: string;
  request: string;
  isOpen(): boolean;
  /** Gives the host the answer. It throws, with the reason for the person, unless the host took it. */
  take(answer: Answer): unknown;
}

export const ANSWERED_ALREADY = "it has been answered at the terminal";

/** The answer was sent, and it is not known whether it counted. */
export class Unconfirmed extends Error {}

/** What became of an answer. It is empty if the host took it. */
export interface Receipt {
  refusal?: string;
  isUnconfirmed?: boolean;
}

/** Waits for the person's answer while the dialog is open. It never rejects, and without a daemon nothing happens. */
export async function awaitAnswer(transport: Pick<Transport, "post" | "sleep">, dialog: OpenRequest): Promise<void> {
  const { conversation, request } = dialog;
  const post = async (route: string, body: object, timeoutMs: number): Promise<AnswerOrder> => {
    const json = JSON.stringify({ conversation, request, ...body });
    const { status, text } = await transport.post(`/agents/${route}`, json, timeoutMs);
    if (status !== 200) throw new Error(text);
    return JSON.parse(text);
  };

  while (dialog.isOpen()) {
    const order = await post("answer", {}, 2 * LONG_POLL_MS).catch(() => undefined);
    if (order?.over) return;
    if (!order && dialog.isOpen()) await transport.sleep(RESEND_MS).catch(() => {});
    if (!order?.answer) continue;
    const receipt = await give(dialog, order.answer, order.deadline ?? 0);
    await post("answered", receipt, PATIENCE_MS).catch(() => {});
    if (receipt.refusal === undefined) return;
  }
}

async function give(dialog: OpenRequest, answer: Answer, deadline: number): Promise<Receipt> {
  if (!dialog.isOpen()) return { refusal: ANSWERED_ALREADY };
  if (Date.now() > deadline) return { refusal: "it came too late" };
  try {
    await dialog.take(answer);
    return {};
  } catch (error) {
    const refusal = error instanceof Error ? error.message : "the host refused it";
    return { refusal, isUnconfirmed: error instanceof Unconfirmed };
  }
}
