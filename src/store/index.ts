import { Connection } from "./connection.ts";
import { Controls } from "./controls.ts";
import { Conversations } from "./conversations.ts";
import { Events } from "./events.ts";
import { History } from "./history.ts";
import { Jobs } from "./jobs.ts";
import { Nudges } from "./nudges.ts";
import { type Damage, IN_MEMORY, openDatabase } from "./open.ts";
import { TableRows } from "./rows.ts";
import { RuleStates } from "./rule-states.ts";

export interface Store {
  db: Pick<Connection, "atomically" | "durably" | "afterCommit" | "onLoss" | "scrub" | "fault">;
  jobs: Jobs;
  controls: Controls;
  conversations: Conversations;
  events: Events;
  history: History;
  nudges: Nudges;
  rows: TableRows;
  ruleStates: RuleStates;
  /** What was found wrong on opening. */
  damage?: Damage;
  close(): void;
}

/** Without a path, the store lives in memory. */
export function openStore(path: string = IN_MEMORY): Store {
  const { sqlite, damage } = openDatabase(path);
  const db = new Connection(sqlite, path === IN_MEMORY ? undefined : path);
  const rows = new TableRows(db);
  return {
    db,
    jobs: new Jobs(db),
    controls: new Controls(db, rows),
    conversations: new Conversations(db),
    events: new Events(db),
    history: new History(db),
    nudges: new Nudges(db),
    rows,
    ruleStates: new RuleStates(db),
    damage,
    close: () => db.close(),
  };
}
