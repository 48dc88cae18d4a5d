import { DAY } from "../../core/duration.ts";
import { defineTable } from "../../core/table.ts";
import type { Act, SubjectId, Trigger } from "./model.ts";
import type { BoxRecord } from "./pure/boxes.ts";
import type { ChecksRecord } from "./pure/checks.ts";
import type { Subject } from "./repositories.ts";

export type Fate =
  | "received"
  | "ignored"
  | "noted"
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
  subject?: SubjectId;
  /** Where there is no subject. */
  branch?: string;
  event: string;
  actor?: string;
  fate: Fate;
  reason: string;
}

/** What one of the engine's jobs is to do. It is a row, so that `forget` reaches its text and a retry finds it. */
interface Work extends Subject {
  id: string;
  /** The deliveries whose fate it decides. */
  deliveries: string[];
  /** Absent once it has failed for good and waits for `forge retry`. */
  due?: number;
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
  /** No conversation is there to take it, so it waits for one of the `parallel_turns`. */
  startsAgent?: boolean;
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
  /** How many times bots have had an agent started since a person last triggered. */
  botTurns?: number;
  /** The conversation that follows it. */
  follower?: string;
  /** A look has found that it is no pull request. */
  isIssue?: boolean;
  /** On a branch's row: the conversation that was made to stop following it, so that its next push does not start that again. */
  unfollowedBy?: string;
}

/** A branch or pull request whose checks, reviews and end are a conversation's business. */
export interface Follow {
  id: string;
  repository: string;
  conversation: string;
  project: string | undefined;
  /** One of the repository's own. */
  branch?: string;
  subject?: SubjectId;
  /** Its pull request's, once that has been read. */
  url?: string;
  /** The conversation pushed or opened it. */
  isOwnWork?: boolean;
  /** Someone who may not trigger had a hand in its latest checks, so they are none of the conversation's business. */
  isOutsiders?: boolean;
  since: number;
  pushedAt?: number;
  lookedAt?: number;
  changedAt: number;
  /** Counts the reasons to look again, so that a look knows whether one came while it ran. */
  cues: number;
  /** The value of `cues` when the forge was last searched for the branch's pull request. */
  searchedFor?: number;
  checks: ChecksRecord;
  conflict?: { head: string; since: number; told?: boolean };
  /** What its conversation has been sent and has not yet had. */
  unheard: News[];
  /** The person has been told that the forge refuses to show it. */
  refused?: boolean;
}

/** Failed checks or a review. Its text is the row of this id in `messages`. */
export interface News {
  id: string;
  about: "checks" | "review";
  /** For the inbox. It quotes nobody. */
  headline: string;
  url?: string;
  delivery: string;
}

export interface PollState {
  /** The newest change seen, by the forge's clock. */
  cursor: number;
  /** The versions near the cursor that have been looked at. */
  seen: string[];
  /** When a poll last found a change, and whether any subject was open then. */
  changedAt?: number;
  hasOpen?: boolean;
  error?: string;
}

/** Text on its way to a conversation, or from one to the forge. */
interface Message {
  repository: string;
  subject?: SubjectId;
  body: string;
}

const HALF_YEAR = 183 * DAY;

/** Subjects were once known by `number`, at any depth of a row. */
function withSubjectIds(row: unknown): unknown {
  return JSON.parse(JSON.stringify(row), (_, value) => {
    if (typeof value?.number !== "number") return value;
    const { number, ...rest } = value;
    return { ...rest, subject: String(number) };
  });
}

export const deliveries = defineTable<Delivery>("forge_deliveries", { lifetime: 7 * DAY, upgrades: [withSubjectIds] });
export const jobs = defineTable<Job>("forge_jobs", { excerpts: true, upgrades: [withSubjectIds] });
/** By settle job: the deliveries in its window, but for the latest, which the job itself names. */
export const windows = defineTable<string>("forge_windows", { lifetime: 7 * DAY });
export const messages = defineTable<Message>("forge_messages", { excerpts: true, upgrades: [withSubjectIds] });
export const follows = defineTable<Follow>("forge_follows", { lifetime: 30 * DAY });
/** By repository: when a delivery last arrived, to the minute. No row means that its webhook is not known to work. */
export const arrivals = defineTable<number>("forge_arrivals");
/** By site and account: the time until which the forge has asked to be left alone. */
export const rests = defineTable<number>("forge_rests", { lifetime: DAY });
export const subjects = defineTable<SubjectState>("forge_subjects", { lifetime: HALF_YEAR });
/** By subject, then by text. */
export const boxRecords = defineTable<BoxRecord>("forge_boxes", { lifetime: HALF_YEAR });
/** By subject, then by text: the delivery that handled each of its mentions. */
export const mentions = defineTable<Record<string, string>>("forge_mentions", { lifetime: HALF_YEAR });
/** By repository, then by login: what the latest delivery showed of someone's push rights. */
export const pushRights = defineTable<boolean>("forge_rights", { lifetime: 30 * DAY });
export const polls = defineTable<PollState>("forge_polls");
/** By conversation: the subject that last woke it, until that turn ends. */
export const wokenFor = defineTable<Subject>("forge_woken", { lifetime: DAY, upgrades: [withSubjectIds] });
/** One row, `receiver`: where it listens, or why it cannot. */
export const status = defineTable<{ address: string; error?: string }>("forge_status");
/** What the person has been told is wrong, so that they are told once. */
export const faults = defineTable<string>("forge_faults");

export const TABLES = [
  deliveries,
  jobs,
  windows,
  messages,
  follows,
  arrivals,
  rests,
  subjects,
  boxRecords,
  mentions,
  pushRights,
  polls,
  wokenFor,
  status,
  faults,
];
