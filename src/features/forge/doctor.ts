import type { Context } from "../../core/context.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import { connect } from "./api/connect.ts";
import type { Forge } from "./api/forge.ts";
import { sameName } from "./model.ts";
import { cannotListen, localUrl } from "./receive/address.ts";
import { type Address, keyOf, loadRepositories, type Repository, strayPolicies, urlOf } from "./repositories.ts";
import { type ForgeSettings, forgeSettings } from "./settings.ts";
import { deliveries, polls, status } from "./tables.ts";

type Verdict = Omit<Diagnosis, "name">;

const ok = (text: string): Verdict => ({ status: "ok", text });
const warning = (text: string): Verdict => ({ status: "warning", text });
const problem = (text: string): Verdict => ({ status: "problem", text });

export async function doctor(context: Context): Promise<Diagnosis[]> {
  const repositories = loadRepositories(context.stateFolder);
  if (repositories.length === 0) return [];
  const settings = context.settings(forgeSettings);
  const found = (await Promise.all(repositories.map((repository) => diagnose(context, repository)))).flat();

  const receiver = context.table(status).get("receiver");
  if (receiver) {
    const verdict = receiver.error ? problem(cannotListen(receiver.error)) : ok(`Listening on ${receiver.address}.`);
    found.push({ name: "forge receiver", ...verdict });
  }
  for (const url of strayPolicies(settings, repositories)) {
    found.push({ name: "forge config", ...warning(`[forge.repositories."${url}"] matches no added repository.`) });
  }
  return [...found, { name: "forge agent", ...checkAgent(settings) }];
}

async function diagnose(context: Context, repository: Repository): Promise<Diagnosis[]> {
  const forge = connect(repository, AbortSignal.timeout(5000));
  const name = `forge ${keyOf(repository)}`;
  const [verdict, cannotComment] = await Promise.all([
    checkRepository(context, repository, forge).catch((error) => problem(messageOf(error))),
    checkCommenting(repository, forge),
  ]);
  return [{ name, ...verdict }, ...(cannotComment ? [{ name, ...problem(cannotComment) }] : [])];
}

/** What to tell the person if the forge is sure to refuse the agent's answers. */
export async function checkCommenting(repository: Address, forge: Forge): Promise<string | undefined> {
  const refusal = await forge.commentRefusal();
  return (
    refusal &&
    `The token cannot post comments, so the agent's answers will fail (${refusal}). ` +
      `With one that may write to issues, run: tactful forge add ${urlOf(repository)}`
  );
}

async function checkRepository(context: Context, repository: Repository, forge: Forge): Promise<Verdict> {
  const again = `Run: tactful forge add ${urlOf(repository)}`;
  const { account, owner, name } = await forge.identify();
  if (!sameName(account, repository.account)) return problem(`The token is now ${account}'s. ${again}`);
  if (keyOf({ ...repository, owner, name }) !== keyOf(repository)) {
    return problem(`It has moved to ${owner}/${name}. Remove it, and add it under that name.`);
  }
  const pollError = context.table(polls).get(keyOf(repository))?.error;
  const { webhook } = repository;
  const unlessPollFailed = (text: string): Verdict =>
    pollError ? warning(`The last poll failed: ${pollError}`) : ok(text);
  if (!webhook) return unlessPollFailed("Polled, with no webhook.");
  if (webhook.direct && webhook.url !== localUrl(context.settings(forgeSettings), repository.site)) {
    return problem(`Its webhook delivers to ${webhook.url}, but the receiver's address has changed. ${again}`);
  }

  const hooks = await forge.hooks();
  if (!hooks) {
    const log = context.table(deliveries).list();
    const heard = log.some((each) => each.repository === keyOf(repository) && each.event.includes("."));
    const text = `The token may not read webhooks, so check that it sends: ${forge.hookEvents.join(", ")}.`;
    return heard ? unlessPollFailed(`Deliveries arrive. ${text}`) : warning(`No delivery has arrived lately. ${text}`);
  }
  const hook = hooks.find(({ id }) => id === webhook.id) ?? hooks.find(({ config }) => config.url === webhook.url);
  if (!hook) return problem(`It has no webhook to ${webhook.url}. ${again}`);
  if (!hook.active) return problem(`Its webhook is switched off. ${again}`);
  if (hook.config.content_type !== "json") return problem(`Its webhook does not send JSON. ${again}`);
  const missing = hook.events.includes("*") ? [] : forge.hookEvents.filter((event) => !hook.events.includes(event));
  if (missing.length > 0) return problem(`Its webhook does not send: ${missing.join(", ")}. ${again}`);
  return unlessPollFailed("Its webhook sends every event that is needed.");
}

function checkAgent({ acp, command }: ForgeSettings): Verdict {
  if (acp.length > 0 && command.length > 0)
    return warning("Both acp and command are set under [forge]. Only acp is used.");
  const program = acp[0] ?? command[0];
  if (program) return ok(`Starts ${program} for a subject that no conversation follows.`);
  return warning("Only followed subjects get an answer. To start an agent for the others, set acp under [forge].");
}
