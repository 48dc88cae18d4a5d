import { isOpen, type TodoList } from "./list.ts";
import type { Reason } from "./triggers.ts";

export interface Change {
  kind: "added" | "removed" | "reworded" | "started" | "completed" | "cancelled" | "reopened";
  item: string;
  text: string;
}

const STATUS_CHANGES = {
  pending: "reopened",
  in_progress: "started",
  completed: "completed",
  cancelled: "cancelled",
} as const;

/** With `live`, an item that arrives started or completed also counts as just started or completed. */
export function changesBetween(before: TodoList | undefined, after: TodoList, live: boolean): Change[] {
  const earlier = new Map(before?.items.map((item) => [item.id, item]));
  const changes: Change[] = [];
  for (const { id, text, status } of after.items) {
    const old = earlier.get(id);
    earlier.delete(id);
    if (old?.text !== text) changes.push({ kind: old ? "reworded" : "added", item: id, text });
    const moved = old ? old.status !== status : live && status !== "pending";
    if (moved) changes.push({ kind: STATUS_CHANGES[status], item: id, text });
  }
  for (const { id, text } of earlier.values()) changes.push({ kind: "removed", item: id, text });
  return changes;
}

/** The trigger that each of these items, started or completed a moment ago, stands for as the list is now. */
export function reasonsOf(list: TodoList, ids: readonly string[]): Set<Reason> {
  const items = new Map(list.items.map((item) => [item.id, item]));
  const reasons = new Set<Reason>();
  for (const id of ids) {
    const item = items.get(id);
    const parent = items.get(item?.parent ?? "");
    if (item?.status === "in_progress") reasons.add("progress");
    if (item?.status === "completed") reasons.add(parent && isOpen(parent) ? "partial" : "completion");
  }
  return reasons;
}
