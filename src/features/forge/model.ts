export type ForgeKind = "forgejo" | "gitea" | "github";

/** Names an issue or pull request within its repository. Only a forge's own code may read anything into it. */
export type SubjectId = string;

export type Verdict = "approved" | "changes requested" | "commented";

export interface Address {
  /** The forge's own URL, which may have a path. */
  site: string;
  owner: string;
  name: string;
  /** The key that it had before it was renamed. All that is stored about it stays under that one. */
  key?: string;
}

export interface Account {
  login: string;
  bot: boolean;
}

/** One editable text of an issue or pull request. */
export interface Text {
  subject: SubjectId;
  /** Unique within its subject: `description`, `comment-7`. */
  id: string;
  kind: "description" | "comment" | "review" | "inline comment";
  author: Account;
  /** With LF line endings. */
  body: string;
  url: string;
  /** By the forge's clock, which counts whole seconds. */
  createdAt: number;
  updatedAt: number;
  title?: string;
  /** It describes a pull request. */
  isPull?: boolean;
  /** The id of the review that it is the body of, or an inline comment in. */
  review?: string;
  verdict?: Verdict;
  /** Where an inline comment is. */
  path?: string;
  line?: number;
  /** An inline comment that answers another. */
  isReply?: boolean;
  /** GitHub's GraphQL id. */
  node?: string;
}

export interface PullRequest {
  subject: SubjectId;
  url: string;
  state: "open" | "merged" | "closed";
  author: Account;
  branch: string;
  /** The commit at the branch's tip. */
  head: string;
  /** Who owns the fork that the branch is in, if it is in one. */
  forkOwner?: Account;
  /** `maybe`: the forge says the same while it is still finding out. Absent where it does not know. */
  conflicts?: "yes" | "maybe" | "no";
}

/** A commit status or a check run. */
export interface Check {
  name: string;
  /** `stopped`: cancelled, or waiting for someone's leave. It proves nothing. */
  state: "running" | "passed" | "failed" | "stopped";
  /** Its own few words on the result. */
  summary: string;
  url?: string;
  /** A longer report that came with it. */
  report?: string;
  /** What its forge needs to find the log. */
  log?: string;
  /** Whose act on a pull request started it, where the forge tells. */
  startedBy?: Account;
}

interface Deed {
  actor: Account;
  /** Whether the actor may push, where the delivery says so and can be believed. */
  mayPush?: boolean;
}

export type Written = Deed & { type: "written"; text: Text };
export type Edited = Deed & { type: "edited"; text: Text; before: string };
/** No delivery holds a whole review, so it has to be fetched. Gitea's do not even name it. */
export type Reviewed = Deed & { type: "reviewed"; subject: SubjectId; review?: string };
/** A text that a poll found changed. `isNew`: it was written since the poll before. */
export type Polled = { type: "polled"; text: Text; isNew: boolean };

/** Something that happened on a forge, in no forge's words. */
export type Act = Written | Edited | Reviewed | Polled;

/** A check, a branch or a pull request is no longer as it was. The delivery is only the cue to read it again. */
export type Changed = { type: "changed"; subject?: SubjectId; head?: string; branch?: string };
export type Ignored = { type: "ignored"; reason: string; subject?: SubjectId };

export function subjectOf(act: Act): SubjectId {
  return act.type === "reviewed" ? act.subject : act.text.subject;
}

/** Forges ignore the case of logins and repository names. */
export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export interface CheckboxTrigger {
  reason: "checkbox-change";
  actors: string[];
  /** As the last of the actors left it. */
  text: Text;
  /** `undone`: the agent's own edit has since reversed or removed it. */
  flips: { label: string; checked: boolean; undone: boolean }[];
  /** The earlier checklist, when some change cannot be traced to one of its boxes. */
  before?: string;
  outsider?: false;
}

export interface MentionTrigger {
  reason: "mention" | "edited-mention";
  actors: string[];
  text: Text;
  /** The actor has no write access, and may trigger only because mentions were widened. */
  outsider: boolean;
}

/** A review of a followed pull request. */
export interface ReviewTrigger {
  reason: "review";
  actors: string[];
  /** Its body, which may be empty. */
  text: Text;
  /** It mentions the agent, so one is started if no conversation is there. */
  mentions: boolean;
  outsider?: false;
}

export type Trigger = CheckboxTrigger | MentionTrigger | ReviewTrigger;

/** No person had a hand in it. */
export function isByBots({ actors, text: { author } }: Trigger): boolean {
  return actors.every((login) => login.endsWith("[bot]") || (author.bot && sameName(login, author.login)));
}
