// What other features and users' rules may rely on.

import type { Conversation } from "../../core/conversation.ts";
import type { Wait } from "../../core/wait.ts";

/** What a wait wants: the command or file, or the question with its options. */
export interface Wanted {
  text: string;
  /** The text is not the whole request. */
  cut: boolean;
  /** A secret was taken out of it. */
  masked: boolean;
}

/** Its words are missing once they have been forgotten. */
export type OpenWait = Omit<Wait, "target" | "exclusive"> & Partial<Wanted>;

declare module "../../core/context.ts" {
  interface Services {
    /** What the agent of the context's conversation has asked the person and not yet had settled. */
    questions: { openQuestions(): string[] };
    /** A sentence for the person, if nothing of this rule's would reach an agent now. */
    holds: { on(rule: string): string | undefined };
    /** The most pressing first. */
    waits: { of(conversation: Conversation): OpenWait[] };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** The event's conversation starts or stops following a forge subject, given as its URL or `owner/repo#n`. */
    "subject.followed": { reference: string; following: boolean };
  }
}
