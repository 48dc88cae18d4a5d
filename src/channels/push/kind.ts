import type { z } from "zod";
import type { AlertHead } from "../../core/channel.ts";
import type { Surroundings } from "../surroundings.ts";
import type { Push } from "../wording.ts";
import type { Replies } from "./replies.ts";

/** What the person gave `channel add`, and where they stood. */
export interface Request {
  /** A URL, or a command's words. */
  target: string[];
  token?: string;
  answers?: boolean;
  cwd: string;
  env: Record<string, string>;
}

export interface Sender {
  /** Rejects with the cause, which must hold none of the channel's secrets. */
  send(push: Push, signal: AbortSignal): Promise<void>;
  withdraw(alert: AlertHead & { title: string }, signal: AbortSignal): Promise<void>;
  /** Takes in answers until the connection ends, and calls back once it stands. */
  listen?(signal: AbortSignal, onOpen: () => void): Promise<void>;
  /** Run at set-up. It throws if the channel cannot work, and returns what the person should know. */
  examine?(signal: AbortSignal): Promise<string[]>;
}

/** One kind of push channel. Gathering, masking, retries and health are done for it. */
export interface PushKind<Config = unknown> {
  /** What is kept of it, in a file that only the owner can read. */
  config: z.ZodType<Config>;
  /** Throws a `Refusal` for bad input. `others` are the channels of this kind so far. */
  configure(request: Request, others: Config[]): Config;
  describe(config: Config): {
    /** Where it leads, with no secret. */
    to: string;
    /** Adding a channel with the same one replaces it. */
    identity: string;
    secrets: string[];
    /** What the person opens on their phone. */
    subscribe?: string;
  };
  open(config: Config, helpers: { around: Surroundings; replies: Replies }): Sender;
}

/** A failure to push. */
export class PushError extends Error {
  readonly status: number | undefined;
  /** Milliseconds that the server asked to be left alone. */
  readonly retryAfter: number | undefined;

  constructor(message: string, status?: number, retryAfter?: number) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}
