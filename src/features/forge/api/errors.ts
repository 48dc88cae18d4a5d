import * as z from "zod";
import { HOUR, MINUTE, SECOND } from "../../../core/duration.ts";
import { Refusal } from "../../../core/errors.ts";
import { clip, printable } from "../../../core/text.ts";

const LONGEST_REST = 24 * HOUR;

/** A call that failed. `status` is absent if no answer came, or if the answer was "not now". */
export class ForgeError extends Refusal {
  readonly status: number | undefined;
  /** Milliseconds that the forge asked to be left alone. */
  readonly wait: number;

  constructor(message: string, status?: number, wait = 0) {
    super(message);
    this.status = status;
    this.wait = wait;
  }

  /** The forge has understood and said no, so the same call would fail again. */
  get isFinal(): boolean {
    const { status = 0 } = this;
    return status >= 400 && status < 500 && ![408, 409, 425].includes(status);
  }
}

/** Turns the given statuses into undefined, for calls where a refusal is itself an answer. */
export async function unless<Value>(statuses: number[], call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

/** GitHub reports a spent rate limit as a 403, which must not be read as a lack of rights. */
export function errorFor(call: string, { status, statusText, headers }: Response, json: unknown): ForgeError {
  const said = z.object({ message: z.string() }).safeParse(json).data?.message ?? statusText;
  const message = `${call} answered ${status}: ${clip(printable(said), 200)}`;
  const isSpent = headers.get("x-ratelimit-remaining") === "0" || /rate limit/i.test(said);
  const isLimit = status === 429 || (status === 403 && isSpent) || (status >= 403 && headers.has("retry-after"));
  return isLimit ? new ForgeError(message, undefined, restAskedBy(headers)) : new ForgeError(message, status);
}

/** Dates are read against the forge's own clock. Without a word from it, a minute is what GitHub asks for. */
export function restAskedBy(headers: Headers): number {
  const now = Date.parse(headers.get("date") ?? "");
  const after = headers.get("retry-after");
  const reset = headers.get("x-ratelimit-remaining") === "0" ? Number(headers.get("x-ratelimit-reset")) * SECOND : 0;
  const asked = after ? Number(after) * SECOND || Date.parse(after) - now : reset - now;
  return asked > 0 ? Math.min(asked, LONGEST_REST) : MINUTE;
}
