import type { Context } from "../../../core/context.ts";
import { SECOND } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import type { Diagnosis } from "../../../core/feature.ts";
import { ForgeError } from "../api/errors.ts";
import type { RepositoryApi } from "../api/forge.ts";
import { FORGES } from "../api/index.ts";
import { apiFor } from "../jobs/run.ts";
import { type Address, sameName } from "../model.ts";
import { cannotListen, localUrl } from "../receive/address.ts";
import { keyOf, loadRepositories, type Repository, strayPolicies, urlOf } from "../repositories.ts";
import { type ForgeSettings, forgeSettings } from "../settings.ts";
import { polls, status } from "../tables.ts";
import { whyNoDelivery } from "./proof.ts";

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
  const api = apiFor(context, repository, AbortSignal.timeout(10 * SECOND));
  const name = `forge ${keyOf(repository)}`;
  const [verdict, cannotComment] = await Promise.all([
    checkRepository(context, repository, api).catch((error) =>
      (error instanceof ForgeError && error.wait > 0 ? warning : problem)(messageOf(error)),
    ),
    checkCommenting(repository, api),
  ]);
  return [{ name, ...verdict }, ...(cannotComment ? [{ name, ...problem(cannotComment) }] : [])];
}

/** What to tell the person if the forge is sure to refuse the agent's answers. */
export async function checkCommenting(repository: Address, api: RepositoryApi): Promise<string | undefined> {
  const refusal = await api.commentRefusal();
  return (
    refusal &&
    `The token cannot post comments, so the agent's answers will fail (${refusal}). ` +
      `With one that may write to issues, run: tactful forge add ${urlOf(repository)}`
  );
}

async function checkRepository(context: Context, repository: Repository, api: RepositoryApi): Promise<Verdict> {
  const again = `Run: tactful forge add ${urlOf(repository)}`;
  const [account = repository.account] = await Promise.all([api.account(), api.locate()]);
  if (!sameName(account, repository.account)) return problem(`The token is now ${account}'s. ${again}`);
  const pollError = context.table(polls).get(keyOf(repository))?.error;
  const { webhook } = repository;
  const unlessPollFailed = (text: string): Verdict =>
    pollError ? warning(`The last poll failed: ${pollError}`) : ok(text);
  if (!webhook) return unlessPollFailed("Polled, with no webhook.");
  if (webhook.direct && webhook.url !== localUrl(context.settings(forgeSettings), repository.site)) {
    return problem(`Its webhook delivers to ${webhook.url}, but the receiver's address has changed. ${again}`);
  }

  const hooks = await api.webhooks();
  const hook = hooks?.find(({ id }) => id === webhook.id) ?? hooks?.find(({ url }) => url === webhook.url);
  if (hooks && !hook) return problem(`It has no webhook to ${webhook.url}. ${again}`);
  if (hook && !hook.active) return problem(`Its webhook is switched off. ${again}`);
  if (hook && !hook.sendsJson) return problem(`Its webhook does not send JSON. ${again}`);
  if (hook?.lacks.length) return problem(`Its webhook does not send: ${hook.lacks.join(", ")}. ${again}`);
  const whyNot = await whyNoDelivery(context, repository, api, 3 * SECOND);
  if (whyNot) return warning(`It is polled until its webhook is known to work. ${whyNot}`);
  const events = FORGES[repository.kind].webhookEvents.join(", ");
  return unlessPollFailed(
    hook
      ? "Deliveries arrive, and its webhook sends every event that is needed."
      : `Deliveries arrive. The token may not read webhooks, so check that it sends: ${events}.`,
  );
}

function checkAgent({ acp, command }: ForgeSettings): Verdict {
  if (acp.length > 0 && command.length > 0)
    return warning("Both acp and command are set under [forge]. Only acp is used.");
  const program = acp[0] ?? command[0];
  if (program) return ok(`Starts ${program} for a subject that no conversation follows.`);
  return warning("Only followed subjects get an answer. To start an agent for the others, set acp under [forge].");
}
