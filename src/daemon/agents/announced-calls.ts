import { digest } from "../../core/digest.ts";
import { MINUTE } from "../../core/duration.ts";
import type { ToolCall } from "../../hosts/link.ts";

interface Announcement extends ToolCall {
  conversation: string;
  at: number;
}

/** A person may take a while to approve a call. */
const LIFETIME = 30 * MINUTE;
const MOST_ANNOUNCEMENTS = 200;

/** MCP does not say which conversation a call is from. The hook that ran just before it does. */
export class AnnouncedCalls {
  #waiting: Announcement[] = [];

  announce(conversation: string, call: ToolCall, now: number): void {
    const announcement = { ...call, input: digest(call.input ?? {}), conversation, at: now };
    this.#waiting = [announcement, ...this.#waiting].slice(0, MOST_ANNOUNCEMENTS);
  }

  /** Drops the calls that were announced and never made, such as those that the person refused. */
  forget(conversation: string): void {
    this.#waiting = this.#waiting.filter((announcement) => announcement.conversation !== conversation);
  }

  /** The conversation that announced this call; undefined if none did, or if it could be either of two. */
  claim({ name, input, id, pid }: ToolCall, now: number): string | undefined {
    const wanted = digest(input ?? {});
    const isAnother = (other?: number): boolean => other !== undefined && pid !== undefined && other !== pid;
    const alike = this.#waiting
      .filter((call) => call.name === name && now - call.at < LIFETIME)
      .filter((call) => (id && call.id ? call.id === id : call.input === wanted && !isAnother(call.pid)));
    const ofProcess = alike.filter((call) => pid !== undefined && call.pid === pid);
    const [match, ...others] = ofProcess.length > 0 ? ofProcess : alike;
    if (!match || others.some(({ conversation }) => conversation !== match.conversation)) return undefined;
    this.#waiting = this.#waiting.filter((call) => call !== match);
    return match.conversation;
  }
}
