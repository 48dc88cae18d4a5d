import { ancestorsOf, type Item, isOpen, outline, type Row } from "../list.ts";

interface Folded {
  rows: Row[];
  /** What is left out. */
  done: number;
  cancelled: number;
  open: number;
}

/**
 * A list of more than `most` items loses its closed ones, except those in `fresh`. If it is still too long, it keeps
 * a few fresh items, then those in progress, then the first that are pending, each with the items above it.
 */
export function fold(items: Item[], most: number, fresh: readonly string[] = []): Folded {
  const all = outline(items);
  if (all.length <= most) return { rows: all, done: 0, cancelled: 0, open: 0 };
  const freshIds = new Set(fresh.slice(-Math.ceil(most / 4)));
  const wanted = new Set([
    ...all.filter(({ id }) => freshIds.has(id)),
    ...all.filter(({ status }) => status === "in_progress"),
    ...all.filter(isOpen),
  ]);
  const shown = new Set<string>();
  for (const row of wanted) {
    const needed = [row.id, ...(row.depth > 0 ? ancestorsOf(items, [row]) : [])].filter((id) => !shown.has(id));
    if (shown.size + needed.length > most && shown.size > 0) break;
    for (const id of needed.slice(0, most)) shown.add(id);
  }
  const hidden = all.filter(({ id }) => !shown.has(id));
  return {
    rows: all.filter(({ id }) => shown.has(id)),
    done: hidden.filter(({ status }) => status === "completed").length,
    cancelled: hidden.filter(({ status }) => status === "cancelled").length,
    open: hidden.filter(isOpen).length,
  };
}
