import type { Rights } from "../api/forge.ts";
import { type Desk, NeedsPerson } from "../desk.ts";
import { type Account, sameName } from "../model.ts";
import { keyOf, urlOf } from "../repositories.ts";
import { pushRights } from "../tables.ts";

function isListed(list: string[], { login }: Account): boolean {
  return list.some((name) => sameName(name, login));
}

/** Why nothing that this account does is ever a trigger, if that is so. */
export function whyIgnored({ policy }: Desk, actor: Account): string | undefined {
  if (isListed(policy.ignore, actor)) return `${actor.login} is on the ignore list`;
  return actor.bot && !isListed(policy.allow, actor) ? `${actor.login} is a bot` : undefined;
}

/** `mayPush` is the delivery's own word, where it has one. A forge that fails to answer makes this throw. */
export async function rightsOf(desk: Desk, actor: Account, mayPush?: boolean): Promise<Rights> {
  if (whyIgnored(desk, actor)) return "none";
  if (isListed(desk.policy.allow, actor) || sameName(actor.login, desk.repository.owner)) return "write";
  if (mayPush !== undefined) return mayPush ? "write" : "none";
  return desk.forge.rightsOf(actor.login);
}

/** Whether the agent gets to read what this account wrote. Here, unlike for a trigger, an earlier delivery will do. */
export async function isHeard(desk: Desk, author: Account, widened: boolean): Promise<boolean> {
  if (widened) return !whyIgnored(desk, author);
  const rights = await rightsOf(desk, author);
  if (rights !== "unknown") return rights === "write";
  const login = author.login.toLowerCase();
  return desk.transact(({ context }) => context.table(pushRights, keyOf(desk.repository)).get(login) === true);
}

export function unknownRights({ repository }: Desk, { login }: Account): NeedsPerson {
  return new NeedsPerson(
    `the token cannot find out whether ${login} has write access. If they may trigger, put allow = ["${login}"] ` +
      `under [forge.repositories."${urlOf(repository)}"] in config.toml, then retry.`,
  );
}
