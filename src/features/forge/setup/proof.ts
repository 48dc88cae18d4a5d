import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import type { Context } from "../../../core/context.ts";
import { SECOND } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import type { RepositoryApi } from "../api/forge.ts";
import { FORGES } from "../api/index.ts";
import { apiFor } from "../jobs/run.ts";
import { cannotListen } from "../receive/address.ts";
import { findRepository, keyOf, loadRepositories, type Repository, urlOf } from "../repositories.ts";
import { arrivals, status } from "../tables.ts";

const STEP = 50;

export const prove = defineCommand({
  input: z.object({
    repository: z.string(),
    patience: z
      .number()
      .max(60 * SECOND)
      .default(5 * SECOND),
  }),
  async run(context, input): Promise<{ whyNot?: string }> {
    const repository = findRepository(loadRepositories(context.stateFolder), input.repository);
    return { whyNot: await whyNoDelivery(context, repository, apiFor(context, repository), input.patience) };
  },
});

/** Has the forge send a delivery, unless some are known to arrive. Undefined if one does. */
export async function whyNoDelivery(
  context: Context,
  repository: Repository,
  api: RepositoryApi,
  patience: number,
): Promise<string | undefined> {
  const { webhook, kind } = repository;
  const hasArrived = (): boolean => context.table(arrivals).get(keyOf(repository)) !== undefined;
  const receiver = (): { error?: string } | undefined => context.table(status).get("receiver");
  if (!webhook) return "It has no webhook.";
  if (hasArrived()) return undefined;
  await until(() => receiver() !== undefined, patience);
  const error = receiver()?.error;
  if (error) return cannotListen(error);

  const hooks = await api.webhooks();
  const id = webhook.id ?? hooks?.find(({ url }) => url === webhook.url)?.id;
  if (hooks?.some((each) => each.id === id && !each.takesTests))
    return `No delivery has arrived lately, and its webhook takes no test. Run: tactful forge add ${urlOf(repository)}`;
  const refusal = id === undefined ? "the token may not ask for one" : await api.testWebhook(id).catch(messageOf);
  if (!refusal && (await until(hasArrived, patience))) return undefined;

  const said = (await api.webhooks())?.find((each) => each.id === id)?.lastError;
  const cause = said
    ? `The forge says: ${said}`
    : (FORGES[kind].whyUndelivered(webhook.url) ?? `Check that the forge can reach ${webhook.url}`);
  return `${refusal ? `No delivery has arrived, and none could be tried (${refusal})` : "A test delivery did not arrive"}. ${cause}.`;
}

/** It waits for the network, so it goes by real time. */
async function until(holds: () => boolean, patience: number): Promise<boolean> {
  for (let waited = 0; !holds() && waited < patience; waited += STEP) await delay(STEP);
  return holds();
}
