// What other features and users' rules may rely on.

export {};

declare module "../../core/context.ts" {
  interface Services {
    /** What the agent of the context's conversation has asked the person and not yet had settled. */
    questions: { openQuestions(): string[] };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** The event's conversation starts or stops following a forge subject, given as its URL or `owner/repo#n`. */
    "subject.followed": { reference: string; following: boolean };
  }
}
