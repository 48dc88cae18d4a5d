export type ForgeKind = "forgejo" | "gitea" | "github";

export interface Account {
  login: string;
  bot: boolean;
}

/** One editable text of an issue or pull request. */
export interface Text {
  /** The number of its issue or pull request. */
  number: number;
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
  /** The file that an inline comment is on. */
  path?: string;
  /** GitHub's GraphQL id. */
  node?: string;
}

interface Deed {
  actor: Account;
  /** Whether the actor may push, where the delivery says so and can be believed. */
  mayPush?: boolean;
}

export type Written = Deed & { type: "written"; text: Text };
export type Edited = Deed & { type: "edited"; text: Text; before: string };
/** Gitea's deliveries of a review lack its id and its inline comments, so they have to be fetched. */
export type Reviewed = Deed & { type: "reviewed"; number: number };
/** A text that a poll found changed. `isNew`: it was written since the poll before. */
export type Polled = { type: "polled"; text: Text; isNew: boolean };

/** Something that happened on a forge, in no forge's words. */
export type Act = Written | Edited | Reviewed | Polled;

export function numberOf(act: Act): number {
  return act.type === "reviewed" ? act.number : act.text.number;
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

export type Trigger = CheckboxTrigger | MentionTrigger;
