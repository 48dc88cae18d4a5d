import { randomBytes } from "node:crypto";
import { z } from "zod";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { defineCommand, type FeatureContext } from "../../core/feature.ts";
import { connect, detectKind } from "./api/connect.ts";
import { sameName } from "./model.ts";
import {
  findRepository,
  keyOf,
  loadRepositories,
  parseAddress,
  type Repository,
  saveRepository,
  urlOf,
} from "./repositories.ts";
import { forgeSettings } from "./settings.ts";
import { polls } from "./tables.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** What may be shown of a repository: no token and no secret. */
export interface RepositoryView extends Pick<Repository, "kind" | "account" | "shared" | "handle"> {
  url: string;
  webhook: string | null;
}

export interface Added extends RepositoryView {
  /** Present when the token may not create the webhook, so the person has to. */
  manual?: { page: string; secret: string; events: readonly string[] };
  hasAgent: boolean;
}

function viewOf(repository: Repository): RepositoryView {
  const { kind, account, shared, handle, webhook } = repository;
  return { url: urlOf(repository), kind, account, shared, handle, webhook: webhook?.url ?? null };
}

export const add = defineCommand({
  input: z.object({
    url: z.string(),
    token: z.string().regex(/^[\x21-\x7e]+$/, "Expected the token alone, on one line."),
    webhookUrl: z.url({ protocol: /^https?$/, error: "Expected an http or https URL." }).optional(),
    poll: z.boolean().optional(),
    shared: z.boolean().optional(),
    handle: z
      .string()
      .regex(/^@?\w[\w.-]*$/, "Expected a name such as my-agent.")
      .optional(),
  }),
  async run(context, input): Promise<Added> {
    const { token } = input;
    const typed = parseAddress(input.url);
    const kind = await detectKind(typed.site, token);
    const { account, ...named } = await connect({ ...typed, kind, token }).identify();
    const address = { site: typed.site, ...named };
    const forge = connect({ ...address, kind, token });
    const earlier = loadRepositories(context.stateFolder).find((each) => keyOf(each) === keyOf(address));
    const sameAccount = earlier && sameName(earlier.account, account) ? earlier : undefined;
    const shared = input.shared ?? sameAccount?.shared ?? sameName(account, address.owner);
    const usualHandle = sameAccount?.shared === shared ? sameAccount.handle : shared ? "tactful" : account;

    const url = input.poll ? undefined : (input.webhookUrl ?? earlier?.webhook?.url ?? localUrl(context, address.site));
    const fresh = randomBytes(32).toString("hex");
    const id = url === undefined ? undefined : await forge.createHook(url, fresh);
    // A webhook that this token cannot replace goes on working with the secret that it has.
    const kept = id === undefined && url === earlier?.webhook?.url ? earlier?.webhook : undefined;
    const repository: Repository = {
      ...address,
      kind,
      token,
      account,
      shared,
      handle: input.handle?.replace("@", "") ?? usualHandle,
      webhook: url === undefined ? undefined : (kept ?? { url, secret: fresh, id }),
      // Forges count whole seconds.
      addedAt: earlier?.addedAt ?? context.now - (context.now % SECOND),
    };
    saveRepository(context.stateFolder, address, repository);
    context.emit({ kind: "forge.changed", data: {} });
    if (earlier && !kept) await dropHook({ ...earlier, token });

    const { webhook } = repository;
    const { acp, command } = context.settings(forgeSettings);
    const page = `${urlOf(address)}/settings/hooks`;
    const manual =
      webhook && webhook.id === undefined ? { page, secret: webhook.secret, events: forge.hookEvents } : undefined;
    return { ...viewOf(repository), manual, hasAgent: acp.length + command.length > 0 };
  },
});

/** A forge on this machine can reach the receiver as it is. Any other has to be given an address. */
function localUrl(context: FeatureContext, site: string): string | undefined {
  const { host, port } = context.settings(forgeSettings);
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  if (!LOOPBACK.test(new URL(site).hostname)) return undefined;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}/`;
}

/** Returns why the webhook is still there, if it is. */
async function dropHook(repository: Repository): Promise<string | undefined> {
  const { webhook } = repository;
  if (!webhook) return undefined;
  if (webhook.id === undefined) return "Tactful did not create it";
  return connect(repository)
    .deleteHook(webhook.id)
    .then(() => undefined, messageOf);
}

export const remove = defineCommand({
  input: z.object({ repository: z.string() }),
  async run(context, input): Promise<{ url: string; hookRemains?: string }> {
    const repository = findRepository(loadRepositories(context.stateFolder), input.repository);
    saveRepository(context.stateFolder, repository, undefined);
    context.table(polls).delete(keyOf(repository));
    context.emit({ kind: "forge.changed", data: {} });
    return { url: urlOf(repository), hookRemains: await dropHook(repository) };
  },
});

export const list = defineCommand({
  input: z.object({}),
  run: (context): RepositoryView[] => loadRepositories(context.stateFolder).map(viewOf),
});
