import type { InboxEntry } from "./nudge.ts";

/** Where the person is, as far as one entry is concerned. */
export interface Presence {
  /** Their latest input anywhere, or 0. */
  lastSignAt: number;
  /** They are looking at the entry's agent, and count as doing so until then. */
  lookingUntil?: number;
  /** They are in an editor that will show the entry at their next pause. */
  inEditor?: boolean;
  /** They have said that they are away, or have locked the screen. */
  gone?: boolean;
}

/** What names an alert. It has the first entry's id and rule, and none of its words. */
export interface AlertHead extends Pick<InboxEntry, "id" | "rule" | "label" | "priority" | "project"> {
  count: number;
}

/** One notice on a channel, of the entries that fell due together, the most urgent first. */
export interface Alert extends AlertHead {
  entries: InboxEntry[];
}

/** One way to reach the person. */
export interface Channel {
  name: string;
  /** An entry goes to one channel at the `desk`, and to every one that reaches `afar`. Only the latter are retried. */
  rung: "desk" | "afar";
  /** Its alerts have buttons, so a wait that can be answered from afar gets one of its own. */
  answers?: boolean;
  takes?(entry: InboxEntry): boolean;
  /** `shown` only if it is known to be on a screen. It may be repeated after a crash. An error may have `retryAfter`. */
  send(alert: Alert, signal: AbortSignal): Promise<"shown" | "sent">;
  withdraw?(alert: AlertHead, signal: AbortSignal): Promise<void>;
}

/** The engine's way to the person. Without one, entries only reach the inbox. */
export interface Outreach {
  channels(): Channel[];
  presenceFor(entries: InboxEntry[]): Promise<Presence[]>;
}
