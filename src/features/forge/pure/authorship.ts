import { type Edited, sameName, type Text, type Written } from "../model.ts";
import type { Repository } from "../repositories.ts";

// A stamp is an HTML comment on a line of its own, so the forge hides it and a quoted copy does not count.
const STAMP = /^<!-- tactful:[\w.:-]{1,80} -->$/gm;

export function stamp(id: string): string {
  return `<!-- tactful:${id} -->`;
}

export function stampsIn(body: string): string[] {
  return body.match(STAMP) ?? [];
}

export function withoutStamps(body: string): string {
  return body.replace(STAMP, "").trimEnd();
}

export function isAgentsText({ account, shared }: Repository, { author, body }: Text): boolean {
  return sameName(author.login, account) && (!shared || stampsIn(body).length > 0);
}

/** On an account that a person uses too, the agent's writes are those that bring a new stamp. A click never does. */
export function isAgentsAct({ account, shared }: Repository, act: Written | Edited): boolean {
  if (!sameName(act.actor.login, account)) return false;
  const earlier = new Set(act.type === "edited" ? stampsIn(act.before) : []);
  return !shared || stampsIn(act.text.body).some((found) => !earlier.has(found));
}
