import { DAY } from "../../core/duration.ts";
import { defineTable } from "../../core/table.ts";
import type { Change } from "./changes.ts";
import type { FileItem } from "./files/merge.ts";
import type { TodoList } from "./list.ts";
import type { Mirrored } from "./mirror.ts";
import type { Reason } from "./triggers.ts";

/** Which list a conversation uses in one project. Message numbers count the person's prompts. */
export interface ListUse {
  conversation: string;
  /** The list that it began or resumed. */
  list?: string;
  /** The message at which anyone last wrote the list that it sees. */
  writtenAt: number;
  /** The host's own list, the list that it went into, and the messages at which the host began and last wrote it. */
  mirror?: { entries: Mirrored[]; list: string; begunAt: number; writtenAt: number };
}

/** Something that may call for a display when the turn ends: items that moved, or another event. */
export type Cue = {
  /** Absent for what happened between turns. */
  turn?: string;
} & ({ list: string; items: string[] } | { reason: Reason });

/** What the person did to a list since the agent was last told. */
export interface News {
  list: string;
  changes: Change[];
  /** How many earlier changes were left out. */
  more: number;
  /** The person made it the conversation's list. */
  switched?: boolean;
}

/** A list's Markdown, as it was last imported or exported. */
export interface Version {
  list: string;
  /** Absent for text that came from a pipe, or went to one. */
  file?: string;
  by: "import" | "export";
  at: number;
  title: string;
  items: FileItem[];
}

/** A file has one version. Without a file, a list has one for each way. */
export function versionId({ file, by, list }: Version): string {
  return file ?? `${by} ${list}`;
}

const perConversation = { lifetime: 90 * DAY };

// "By project" means by the key that `keyOf` gives it.

/** By project. Lists stay until the person removes them. */
export const listTable = defineTable<TodoList>("todo_lists");
/** By project: the last id or revision given out. */
export const counterTable = defineTable<number>("todo_counters");
/** By project: for each kind of list, their ids from the latest to the oldest. */
export const recencyTable = defineTable<string>("todo_recency");
/** By project, and keyed by `versionId`. */
export const versionTable = defineTable<Version>("todo_versions");
/** By project, and keyed by conversation. */
export const listUseTable = defineTable<ListUse>("todo_seats", perConversation);

// Each of these is keyed by conversation and emptied or written by one rule, so rules never race for a row.
export const cueTable = defineTable<Cue[]>("todo_cues", perConversation);
export const newsTable = defineTable<News[]>("todo_news", perConversation);
export const shownTable = defineTable<{ message: number; turn?: string }>("todo_shown", perConversation);
