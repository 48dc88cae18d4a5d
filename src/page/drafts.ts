import { Shared } from "./state.ts";

/** What the person has typed and not sent. It outlasts a reload, a lost daemon and whatever it was meant for. */
export interface Draft {
  text: string;
  /** The words that it answers, if it answers an entry. */
  answers?: string;
}

const PREFIX = "tactful.draft ";

function stored(): Map<string, Draft> {
  const items = Object.entries<string>(localStorage).filter(([item]) => item.startsWith(PREFIX));
  return new Map(items.map(([item, json]) => [item.slice(PREFIX.length), JSON.parse(json)]));
}

export const drafts = new Shared(stored());
/** The names of those that are on their way. */
export const sending = new Set<string>();

export function saveDraft(name: string, draft: Draft | undefined): void {
  if (draft?.text) localStorage.setItem(PREFIX + name, JSON.stringify(draft));
  else localStorage.removeItem(PREFIX + name);
  drafts.set(stored());
}

addEventListener("storage", () => drafts.set(stored()));
