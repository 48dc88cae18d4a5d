import { DAY } from "./duration.ts";

/** The host shows a `permission` or a `dialog`. A `question` is asked with a tool, or ends a blocked turn. */
export type WaitKind = "permission" | "dialog" | "question";

/** Something that an agent cannot go on without. Its words are kept apart, as an excerpt. */
export interface Wait {
  id: string;
  kind: WaitKind;
  since: number;
  /** Who asked, if not the agent itself. */
  subagent?: string;
  /** The host's id for the request. */
  request?: string;
  /** The tool call that it holds up: the host's name and id, and a digest of its command or files. */
  tool?: string;
  call?: string;
  target?: string;
  /** Its asker can do nothing else meanwhile, so any other call of theirs shows that it is over. */
  exclusive?: boolean;
  /** The host takes an answer to its `request` from outside its terminal. */
  answerable?: boolean;
}

/** The person's verdict on a permission, for that one call, or their words for a dialog. */
export type Answer = { allow: boolean } | { words: string };

/** One question of a host's dialog. */
export interface DialogQuestion {
  text: string;
  options?: { label: string; description?: string }[];
  /** Several options may be chosen. */
  multiple?: boolean;
}

/** A wait lapses when its words do, which are kept as an excerpt. */
export const LONGEST_WAIT = 7 * DAY;

export function isShownByHost({ kind }: Pick<Wait, "kind">): boolean {
  return kind !== "question";
}
