import type { TodoStatus } from "./agent.ts";
import type { Service } from "./feature.ts";

/** The todo list of the context's conversation or, outside one, the project's latest. */
export const todoService: Service<{
  openItems(): { text: string; status: TodoStatus }[];
  progress(): { done: number; total: number } | undefined;
}> = { name: "todos" };

/** What the agent of the context's conversation has asked the person and not yet had settled. */
export const questionService: Service<{ openQuestions(): string[] }> = { name: "questions" };

/** Tells source files from docs, data and generated files, in the context's project. */
export const sourceService: Service<{ isSource(path: string): boolean }> = { name: "source" };

declare module "./event.ts" {
  /** Announcements that one feature makes and others use. */
  interface EventKinds {
    /** From an agent's test command, an action, or `tactful tested`. `fixed`: the run before it failed. */
    "tests.passed": { fixed: boolean };
    "tests.failed": Record<string, never>;
    /** An agent ran tests, and neither the exit status nor the output tells the result. */
    "tests.ran": Record<string, never>;
    /** An agent ran `git commit` with success. */
    "commit.made": Record<string, never>;
    "todo.changed": {
      list: string;
      by: "person" | "agent";
      /** Ids of the items that this change completed, and started. */
      completed: string[];
      started: string[];
      done: number;
      total: number;
    };
    "topic.shifted": { confidence: number; confirmedBy: "cue" | "agent" | "person" };
    /** The event's conversation starts or stops following a forge subject, given as its URL or `owner/repo#n`. */
    "subject.followed": { reference: string; following: boolean };
  }
}
