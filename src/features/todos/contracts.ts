// What other features and users' rules may rely on.

import type { TodoStatus } from "../../core/agent.ts";

declare module "../../core/context.ts" {
  interface Services {
    /** The todo list of the context's conversation or, outside one, the project's latest. */
    todos: {
      openItems(): { text: string; status: TodoStatus }[];
      progress(): { done: number; total: number } | undefined;
      /** When it was last written to. */
      updatedAt(): number | undefined;
    };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    "todo.changed": {
      list: string;
      by: "person" | "agent";
      /** Ids of the items that this change completed, and started. */
      completed: string[];
      started: string[];
      done: number;
      total: number;
    };
  }
}
