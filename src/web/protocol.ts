// What the page and its listener agree on. It is bundled into both, so it imports nothing.

/** The daemon's commands that a signed-in browser may call, with `POST /api/<command>`. No other is served. */
export const CALLS = [
  ...["ping", "act", "dismiss", "inbox.snooze", "focus", "unfocus"],
  ...["timeline", "agents.tell", "agents.interrupt", "goals.list", "goals.set", "goals.stop"],
  ...["todo.add", "todo.done", "todo.reopen", "reminders.add", "reminders.cancel", "timers.cancel"],
  ...["list", "why", "stats.days", "switch", "snooze", "reset"],
] as const;

/**
 * A browser proves itself with a cookie and a key. Cookies go to every port of a host, and so to any development
 * server on this machine; the key is kept in the page's own storage, which no other origin can read.
 */
export const KEY_HEADER = "x-tactful-key";
export const KEY_ITEM = "tactful.key";
/** The socket offers this protocol and then the key, since it cannot carry a header. */
export const SOCKET_PROTOCOL = "tactful";

/** The listener speaks at least this often, so a longer silence means that it is lost. */
export const HEARTBEAT = 10_000;

export type ToPage<View = object> =
  /** The parts of the view that differ. With none, what the page has asked for by calls may still be different. */
  | { type: "view"; parts: Partial<View>; build: string }
  /** This would have been a desktop notice, had the person not been in this tab. */
  | { type: "alert"; title: string; path: string };

/** `input`: the person has pressed or touched something. `left`: the tab is no longer in front. */
export type FromPage = "input" | "left";

export function pathOfAlert({ id, count }: { id: string; count: number }): string {
  return count === 1 && /^\d+$/.test(id) ? `/entries/${id}` : "/";
}
