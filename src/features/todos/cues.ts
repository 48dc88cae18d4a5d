import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { type Cue, cueTable } from "./tables.ts";

const MOST_CUES = 200;

/** Notes something for the end of the running turn or, between turns, of the next one. */
export function addCue(context: Context, { id, turn }: Conversation, cue: Cue): void {
  const table = context.table(cueTable);
  const running = turn && !turn.outcome ? turn.id : undefined;
  const current = (table.get(id) ?? []).filter((earlier) => earlier.turn === undefined || earlier.turn === running);
  table.put(id, [...current, { ...cue, turn: running }].slice(-MOST_CUES));
}

/** Removes every cue, and returns those that count for this turn. What is left of an interrupted turn does not. */
export function takeCues(context: Context, { id }: Conversation, turn: string | undefined): Cue[] {
  const table = context.table(cueTable);
  const cues = table.get(id) ?? [];
  if (cues.length > 0) table.delete(id);
  return cues.filter((cue) => cue.turn === undefined || cue.turn === turn);
}
