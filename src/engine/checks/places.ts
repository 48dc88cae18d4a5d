import type { Rule } from "../../compile/rule.ts";
import { type Route, routeOf } from "../../core/event.ts";
import type { Store } from "../../store/index.ts";

/** Where one check runs. */
export interface Place {
  /** Keys the rule's state, cooldown and nudges. */
  scope: string;
  route: Route;
}

/**
 * The places in which a rule runs for something that happened on a route. A conversation's rule, given only a
 * project, runs for each of that project's live conversations.
 */
export function placesFor(rule: Pick<Rule, "scope">, route: Route, store: Store): Place[] {
  switch (rule.scope) {
    case "user":
      return [{ scope: "user", route }];
    case "project":
      return [{ scope: `project:${route.project ?? ""}`, route }];
    case "subject":
      return route.subject === undefined ? [] : [{ scope: `subject:${route.subject}`, route }];
    case "conversation":
      if (route.conversation !== undefined) return [{ scope: `conversation:${route.conversation}`, route }];
      return store.conversations
        .live()
        .filter(({ project }) => project === route.project)
        .map(({ id, project }) => ({
          scope: `conversation:${id}`,
          route: { ...routeOf(route), project, conversation: id },
        }));
  }
}

/** Names a rule's state in a place. That of a rule with the user's scope belongs to no project. */
export function stateKey(rule: Rule, { scope, route }: Place): { rule: string; scope: string; project?: string } {
  return { rule: rule.name, scope, project: rule.scope === "user" ? undefined : route.project };
}
