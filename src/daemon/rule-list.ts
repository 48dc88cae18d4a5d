import type { RuleStatus } from "../engine/checks/explain.ts";
import type { Engine } from "../engine/engine.ts";
import { loadRepositories } from "../features/forge/repositories.ts";
import { inGroups, type Placement } from "../features/groups.ts";
import { readReceipts } from "../hosts/install/receipts.ts";
import type { Paths } from "../system/paths.ts";

export interface Running {
  engine: Engine;
  paths: Paths;
}

/** Every rule of a project, with its place in a list for people. */
export function listRules({ engine, paths }: Running, project: string | undefined): (RuleStatus & Placement)[] {
  const agent = engine.agents.list().length > 0 || hasAny(() => readReceipts(paths));
  return inGroups(engine.explain.rules(project), { agent, forge: hasAny(() => loadRepositories(paths.state)) });
}

function hasAny(read: () => unknown[]): boolean {
  try {
    return read().length > 0;
  } catch {
    // The file is damaged, so there was one.
    return true;
  }
}
