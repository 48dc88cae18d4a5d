import { FEATURES } from "./index.ts";

/** What must be connected before a group's rules have anything to do. */
export type Need = "agent" | "forge";

export interface Placement {
  group: string;
  /** Why a list for people leaves the rule out, if it does. */
  folded?: "bookkeeping" | `no ${Need}`;
}

interface Listed {
  name: string;
  source: string;
  state: string;
  lastFiredAt?: number | undefined;
}

const GROUPS: Record<string, { title: string; needs?: Need }> = {
  hygiene: { title: "Git and tests" },
  reminders: { title: "Reminders" },
  guards: { title: "Guards", needs: "agent" },
  turns: { title: "Agents", needs: "agent" },
  goals: { title: "Agents", needs: "agent" },
  todos: { title: "Todos", needs: "agent" },
  topic: { title: "Topic shifts", needs: "agent" },
  forge: { title: "Forges", needs: "forge" },
};
const OWN = "Yours";
const ENGINE = "Tactful itself";
const ORDER = [OWN, ...Object.values(GROUPS).map(({ title }) => title), ENGINE];

/** They carry out what a command, a tool or another rule began, so nobody has a reason to switch them. */
const BOOKKEEPING = new Set([
  ...["count_source_writes", "tell", "agent_message", "agent_interrupted", "restart_prep", "todo_changes"],
  ...["goal_check", "topic_guidance", "forge_follow", "guard_asks", "guard_allowed"],
]);

const GROUP_OF = new Map(
  FEATURES.flatMap(({ name, rules = [] }) => rules.map((rule) => [rule.name, GROUPS[name]] as const)),
);

/** The rules in the order of their groups. One that is broken or snoozed is never folded. */
export function inGroups<Rule extends Listed>(rules: Rule[], has: Record<Need, boolean>): (Rule & Placement)[] {
  const placementOf = ({ name, source, state, lastFiredAt }: Rule): Placement => {
    if (source !== "built-in") return { group: OWN };
    const { title: group = ENGINE, needs } = GROUP_OF.get(name) ?? {};
    if (state === "broken" || state === "snoozed") return { group };
    if (group === ENGINE || BOOKKEEPING.has(name)) return { group, folded: "bookkeeping" };
    return needs && !has[needs] && !lastFiredAt ? { group, folded: `no ${needs}` } : { group };
  };
  return rules
    .map((rule) => ({ ...rule, ...placementOf(rule) }))
    .sort((a, b) => ORDER.indexOf(a.group) - ORDER.indexOf(b.group));
}
