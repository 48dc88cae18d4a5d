import { DAY } from "../../core/duration.ts";
import { defineTable } from "../../core/table.ts";
import type { BoxRecord } from "./decide/boxes.ts";
import type { Act, Trigger } from "./model.ts";
import type { Place } from "./repositories.ts";

export type Fate =
  | "received"
  | "ignored"
  | "refused"
  | "settling"
  | "coalesced"
  | "queued"
  | "running"
  | "retrying"
  | "answered"
  | "woke"
  | "inbox"
  | "failed";

/** One line of `forge log`. It holds nobody's words. */
export interface Delivery {
  id: string;
  at: number;
  repository: string;
  number?: number;
  event: string;
  actor?: string;
  fate: Fate;
  reason: string;
}

interface Work extends Place {
  id: string;
  /** The deliveries whose fate it decides. */
  deliveries: string[];
  /** Absent once it has failed for good and waits for `forge retry`. */
  due?: number;
  failures?: number;
}

export type DecideJob = Work & { kind: "decide"; act: Act };

export type SettleJob = Work & {
  kind: "settle";
  textId: string;
  openedAt: number;
  /** The checklist before the earliest edit. */
  before: { at: number; lists: string };
  /** The text as the latest edit left it. */
  after: { at: number; body: string };
  /** The labels of the toggled boxes, by key, as whoever toggled them read them. */
  labels: Record<string, string>;
  /** A mention that came with one of the toggles, and wakes the agent even if they cancel out. */
  mention?: Trigger;
  /** It has had its one extension, to wait for a late delivery. */
  extended?: boolean;
};

export type TurnJob = Work & {
  kind: "turn";
  trigger: Trigger;
  /** It has been counted against the wake limit, or the person waived that. */
  admitted?: boolean;
  /** How often an agent was started for it. */
  runs?: number;
};

export type PostJob = Work & {
  kind: "post";
  body: string;
  stamp: string;
  /** A request has been sent, and may have succeeded. */
  sent?: boolean;
};

export type Job = DecideJob | SettleJob | TurnJob | PostJob;

export interface SubjectState {
  /** The agent opened it or wrote in it. */
  joined?: boolean;
  /** The times of its recent wakes. */
  wakes?: number[];
  /** The person has been told that the wake limit stopped it. */
  limited?: boolean;
  /** The conversation that follows it. */
  follower?: string;
}

export interface PollState {
  /** The newest change seen, by the forge's clock. */
  cursor: number;
  /** The versions near the cursor that have been looked at. */
  seen: string[];
  error?: string;
}

/** Text on its way to a conversation, or from one to the forge. */
interface Message extends Place {
  body: string;
}

const HALF_YEAR = 183 * DAY;

export const deliveries = defineTable<Delivery>("forge_deliveries", { lifetime: 7 * DAY });
export const jobs = defineTable<Job>("forge_jobs", { excerpts: true });
/** By settle job: the deliveries in its window, but for the latest, which the job itself names. */
export const windows = defineTable<string>("forge_windows", { lifetime: 7 * DAY });
export const messages = defineTable<Message>("forge_messages", { excerpts: true });
export const subjects = defineTable<SubjectState>("forge_subjects", { lifetime: HALF_YEAR });
/** By subject, then by text. */
export const boxRecords = defineTable<BoxRecord>("forge_boxes", { lifetime: HALF_YEAR });
/** By subject, then by text: the delivery that handled each of its mentions. */
export const mentions = defineTable<Record<string, string>>("forge_mentions", { lifetime: HALF_YEAR });
/** By repository, then by login: what the latest delivery showed of someone's push rights. */
export const pushRights = defineTable<boolean>("forge_rights", { lifetime: 30 * DAY });
export const polls = defineTable<PollState>("forge_polls");
/** By conversation: the subject that last woke it, until that turn ends. */
export const wokenFor = defineTable<Place>("forge_woken", { lifetime: DAY });
/** One row, `receiver`: where it listens, or why it cannot. */
export const status = defineTable<{ address: string; error?: string }>("forge_status");
/** What the person has been told is wrong, so that they are told once. */
export const faults = defineTable<string>("forge_faults");

export const TABLES = [
  deliveries,
  jobs,
  windows,
  messages,
  subjects,
  boxRecords,
  mentions,
  pushRights,
  polls,
  wokenFor,
  status,
  faults,
];
