import type { TodoStatus } from "../../src/core/agent.ts";
import { type Item, outline, type Row, type TodoList, type Writer } from "../../src/features/todos/list.ts";

// A todo list as lines such as "  [x] text", indented by two spaces a level.

const MARKS: Record<TodoStatus, string> = { pending: " ", in_progress: ">", completed: "x", cancelled: "-" };

export function entryOf(line: string): { text: string; status: TodoStatus } {
  const bare = line.trimStart();
  const status = (Object.keys(MARKS) as TodoStatus[]).find((name) => MARKS[name] === bare[1]) ?? "pending";
  return { text: bare.slice(4), status };
}

/** The agent's list "Plan", with ids from 1. */
export function listOf(...lines: string[]): TodoList {
  const above: string[] = [];
  const items = lines.map((line, index): Item => {
    const depth = line.indexOf("[") / 2;
    const id = String(index + 1);
    above[depth] = id;
    return { id, ...entryOf(line), parent: above[depth - 1], author: "agent" };
  });
  return { id: "1", title: "Plan", author: "agent", items, updatedAt: 0, revision: 0 };
}

export function lineOf({ depth, status, text }: Pick<Row, "depth" | "status" | "text">): string {
  return `${"  ".repeat(depth)}[${MARKS[status]}] ${text}`;
}

export function sketchOf({ items }: TodoList): string[] {
  return outline(items).map(lineOf);
}

export function writerFrom(firstId: number, author = "agent"): Writer {
  let next = firstId;
  return { author, nextId: () => String(next++) };
}
