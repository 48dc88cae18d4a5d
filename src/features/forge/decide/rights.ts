import type { Rights } from "../api/forge.ts";
import { type JobRun, NeedsPerson } from "../jobs/run.ts";
import { type Account, sameName } from "../model.ts";
import { keyOf, urlOf } from "../repositories.ts";
import { pushRights } from "../tables.ts";

function isListed(list: string[], { login }: Account): boolean {
  return list.some((name) => sameName(name, login));
}

/** Why nothing that this account does is ever a trigger, if that is so. */
export function whyIgnored({ policy }: JobRun, actor: Account): string | undefined {
  if (isListed(policy.ignore, actor)) return `${actor.login} is on the ignore list`;
  return actor.bot && !isListed(policy.allow, actor) ? `${actor.login} is a bot` : undefined;
}

/** `mayPush` is the delivery's own word, where it has one. A forge that fails to answer makes this throw. */
export async function rightsOf(run: JobRun, actor: Account, mayPush?: boolean): Promise<Rights> {
  if (whyIgnored(run, actor)) return "none";
  if (isListed(run.policy.allow, actor) || sameName(actor.login, run.repository.owner)) return "write";
  if (mayPush !== undefined) return mayPush ? "write" : "none";
  return run.api.rightsOf(actor.login);
}

/** Whether the agent gets to read what this account wrote. Here, unlike for a trigger, an earlier delivery will do. */
export async function isHeard(run: JobRun, author: Account, widened: boolean): Promise<boolean> {
  if (widened) return !whyIgnored(run, author);
  const rights = await rightsOf(run, author);
  if (rights !== "unknown") return rights === "write";
  const login = author.login.toLowerCase();
  return run.transact(({ context }) => context.table(pushRights, keyOf(run.repository)).get(login) === true);
}

export function unknownRights({ repository }: JobRun, { login }: Account): NeedsPerson {
  return new NeedsPerson(
    `the token cannot find out whether ${login} has write access. If they may trigger, put allow = ["${login}"] ` +
      `under [forge.repositories."${urlOf(repository)}"] in config.toml, then retry.`,
  );
}
