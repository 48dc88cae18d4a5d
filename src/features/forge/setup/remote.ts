import * as z from "zod";
import type { Context } from "../../../core/context.ts";
import { Refusal } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import { isAlias, readRemote, repositoryAt } from "../pure/remotes.ts";
import { isAt, loadRepositories, parseAddress, urlOf } from "../repositories.ts";

const GIVE_URL = "Give the repository's web address: tactful forge add <url>";

/** The web address that `forge add` is to serve, so that the client can look for a login there. */
export const resolve = defineCommand({
  input: z.object({ url: z.string().optional() }),
  async run(context, input): Promise<{ url: string; isAdded: boolean }> {
    const url = urlOf(parseAddress(input.url ?? (await projectsUrl(context))));
    return { url, isAdded: loadRepositories(context.stateFolder).some((each) => isAt(each, url)) };
  },
});

async function projectsUrl({ git, exec, stateFolder }: Context): Promise<string> {
  const ask = async (...args: string[]): Promise<string> => (await git.run(args)).stdout.trim();
  const names = (await ask("remote")).split("\n").filter(Boolean);
  const name = names.includes("origin") ? "origin" : names.length === 1 ? names[0] : undefined;
  if (!name) {
    const found = names.length === 0 ? "no git remote" : `the remotes ${names.join(", ")}, and no origin`;
    throw new Refusal(`This folder has ${found}. ${GIVE_URL}`);
  }
  const remote = readRemote(await ask("remote", "get-url", name));
  if (!remote) throw new Refusal(`The remote ${name} is not on a forge. ${GIVE_URL}`);
  const added = repositoryAt(loadRepositories(stateFolder), remote);
  if (added && !isAlias(remote)) return urlOf(added);
  if (remote.protocol !== "ssh:") return `${remote.protocol}//${remote.host}/${remote.path}`;

  const config = isAlias(remote) ? await exec(["ssh", "-G", "--", remote.host]).catch(() => undefined) : undefined;
  const host = /^hostname (?:ssh\.)?(\S+)$/m.exec(config?.stdout ?? "")?.[1] ?? remote.host;
  return `https://${host}/${remote.path}`;
}
