import type { Connection } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";

export interface RuleState {
  rule: string;
  scope: string;
  project?: string;
  checkedAt: number;
  notifiedAt?: number;
  /** Its latest check that found nothing, or the latest event that it was not checked for, since `unmet` failed. */
  quiet?: { at: number; note?: string; unmet?: string };
  /** Matches in a row, towards `after`. */
  streak?: number;
  /** For a rule that speaks `once`. */
  hasSpoken?: boolean;
  /** The last event whose check wrote something, so that handling events again after a crash repeats nothing. */
  lastEvent?: number;
  /** The rule's own memory, as JSON. */
  memory?: string;
}

type StateKey = Pick<RuleState, "rule" | "scope" | "project">;

const MOST_UNSAVED = 5000;

export class RuleStates {
  readonly #db: Connection;
  readonly #saved: RowCache<RuleState | undefined>;
  /** Most checks find and write nothing. Their times wait here, by scope and rule, and a crash may lose them. */
  readonly #unsaved = new Map<string, Map<string, StateKey & Pick<RuleState, "checkedAt" | "quiet">>>();
  #unsavedCount = 0;

  constructor(db: Connection) {
    this.#db = db;
    this.#saved = db.cache();
  }

  get(rule: string, scope: string): RuleState | undefined {
    const saved = this.#saved.get(`${rule}\n${scope}`, () =>
      this.#db.body("SELECT body FROM rule_states WHERE rule = ? AND scope = ?", rule, scope),
    );
    const unsaved = this.#unsaved.get(scope)?.get(rule);
    return unsaved ? Object.assign({}, saved, unsaved) : saved;
  }

  /** Those of a project and those of no project, the latest check first. */
  forProject(project: string | undefined): RuleState[] {
    this.flush();
    return this.#db.bodies(
      "SELECT body FROM rule_states WHERE project IN (?, '') ORDER BY checked_at DESC",
      project ?? "",
    );
  }

  /** A check that changed nothing. `quiet` is given if it also found nothing. */
  noteCheck(rule: string, scope: string, project: string | undefined, at: number, quiet?: RuleState["quiet"]): void {
    let rules = this.#unsaved.get(scope);
    if (!rules) {
      rules = new Map();
      this.#unsaved.set(scope, rules);
    }
    let unsaved = rules.get(rule);
    if (!unsaved) {
      unsaved = { rule, scope, project, checkedAt: at };
      rules.set(rule, unsaved);
      this.#unsavedCount++;
    }
    unsaved.checkedAt = at;
    if (quiet) unsaved.quiet = quiet;
    if (this.#unsavedCount > MOST_UNSAVED) this.flush();
  }

  update(change: StateKey & Partial<RuleState>): void {
    const { rule, scope, project } = change;
    const state: RuleState = { checkedAt: 0, ...this.get(rule, scope), ...change };
    this.#db.write(
      "INSERT OR REPLACE INTO rule_states VALUES (?, ?, ?, ?, ?)",
      rule,
      scope,
      project ?? "",
      state.checkedAt,
      JSON.stringify(state),
    );
    this.#saved.set(`${rule}\n${scope}`, state);
    if (this.#unsaved.get(scope)?.delete(rule)) this.#unsavedCount--;
  }

  /** Lets a rule that speaks `once` speak again. */
  rearm(rule: string, scope: string): void {
    const state = this.get(rule, scope);
    if (state?.hasSpoken) this.update({ ...state, hasSpoken: undefined });
  }

  flush(): void {
    for (const rules of this.#unsaved.values()) {
      for (const unsaved of rules.values()) this.update(unsaved);
    }
    this.#unsaved.clear();
  }

  /** Forgets when rules last checked and spoke. Their own memory stays. */
  resetTimes(rule: string | undefined): void {
    this.flush();
    this.#saved.clear();
    this.#db.write(
      `UPDATE rule_states SET checked_at = 0,
       body = json_set(json_remove(body, '$.notifiedAt', '$.hasSpoken', '$.streak'), '$.checkedAt', 0)
       WHERE ?1 IS NULL OR rule = ?1`,
      rule ?? null,
    );
  }

  deleteOfUnknownConversations(): void {
    this.flush();
    this.#saved.clear();
    this.#db.write(
      "DELETE FROM rule_states WHERE scope LIKE 'conversation:%' AND substr(scope, 14) NOT IN (SELECT id FROM conversations)",
    );
  }
}
