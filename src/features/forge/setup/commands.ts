import { randomBytes } from "node:crypto";
import * as z from "zod";
import { SECOND } from "../../../core/duration.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import { ForgeError } from "../api/errors.ts";
import type { Connection } from "../api/http.ts";
import { connect, detectKind, FORGES } from "../api/index.ts";
import { end } from "../follow/follows.ts";
import { type Address, type ForgeKind, sameName } from "../model.ts";
import { checkPort, localUrl } from "../receive/address.ts";
import {
  findRepository,
  isAt,
  keyOf,
  loadRepositories,
  parseAddress,
  type Repository,
  saveRepository,
  urlOf,
} from "../repositories.ts";
import { forgeSettings } from "../settings.ts";
import { ForgeStore } from "../store.ts";
import { arrivals, polls } from "../tables.ts";
import { checkCommenting } from "./doctor.ts";

/** What may be shown of a repository: no token and no secret. */
export interface RepositoryView extends Pick<Repository, "kind" | "account" | "shared" | "handle"> {
  url: string;
  webhook: string | null;
}

export interface Added extends RepositoryView {
  /** Present when the token may not create the webhook, so the person has to. */
  manual?: { page: string; secret: string; events: readonly string[] };
  hasAgent: boolean;
  /** The token cannot say whose it is, so the repository's owner is assumed. */
  isAccountAssumed?: boolean;
  /** Why no answer can be posted. Such a token is still kept, since it can wake a following conversation. */
  cannotComment?: string;
}

function viewOf(repository: Repository): RepositoryView {
  const { kind, account, shared, handle, webhook } = repository;
  return { url: urlOf(repository), kind, account, shared, handle, webhook: webhook?.url ?? null };
}

export const add = defineCommand({
  input: z.object({
    url: z.string(),
    /** Without it, a repository that has been added keeps its own. */
    token: z
      .string()
      .regex(/^[\x21-\x7e]+$/, "Expected the token alone, on one line.")
      .optional(),
    account: z
      .string()
      .regex(/^[\w.-]+$/, "Expected a login, without the @.")
      .optional(),
    proxy: z.record(z.string(), z.string()).optional(),
    webhookUrl: z.url({ protocol: /^https?$/, error: "Expected an http or https URL." }).optional(),
    poll: z.boolean().optional(),
    shared: z.boolean().optional(),
    /** The token is the one that the person is logged in with. */
    isLogin: z.boolean().optional(),
    handle: z
      .string()
      .regex(/^@?\w[\w.-]*$/, "Expected a name such as my-agent.")
      .optional(),
  }),
  async run(context, input): Promise<Added> {
    const settings = context.settings(forgeSettings);
    const [typed, all, { proxy }] = [parseAddress(input.url), loadRepositories(context.stateFolder), input];
    const namesake = all.find((each) => isAt(each, urlOf(typed)));
    const token = input.token ?? namesake?.token;
    if (!token) throw new Refusal(`${urlOf(typed)} needs a token.`);
    const { kind, login, ...found } = await signIn(typed, { token, proxy });
    // Given a former name, the forge answers with the present one.
    const earlier = all.find((each) => isAt(each, urlOf(found))) ?? namesake;
    const address = { ...found, key: earlier ? keyOf(earlier) : freeKey(all, found) };
    const api = connect({ ...address, kind, token, proxy });
    const cannotComment = await checkCommenting(address, api);
    const told = login ?? input.account ?? (earlier?.token === token ? earlier.account : undefined);
    const account = told ?? address.owner;
    const sameAccount = earlier && sameName(earlier.account, account) ? earlier : undefined;
    const shared = input.shared ?? sameAccount?.shared ?? (input.isLogin || sameName(account, address.owner));
    const usualHandle = sameAccount?.shared === shared ? sameAccount.handle : shared ? "tactful" : account;

    const given = input.webhookUrl ?? (earlier?.webhook?.direct ? undefined : earlier?.webhook?.url);
    const url = input.poll ? undefined : (given ?? localUrl(settings, address.site));
    if (url !== undefined) await checkPort(context);
    const fresh = randomBytes(32).toString("hex");
    const id = url === undefined ? undefined : await api.setWebhook(url, fresh);
    // A webhook that this token cannot replace goes on working with the secret that it has.
    const kept = id === undefined && url === earlier?.webhook?.url ? earlier?.webhook : undefined;
    const repository: Repository = {
      ...address,
      kind,
      token,
      account,
      shared,
      proxy,
      handle: input.handle?.replace("@", "") ?? usualHandle,
      webhook: url === undefined ? undefined : (kept ?? { url, direct: given === undefined, secret: fresh, id }),
      // Forges count whole seconds.
      addedAt: earlier?.addedAt ?? context.now - (context.now % SECOND),
    };
    saveRepository(context.stateFolder, address, repository);
    if (!kept) context.table(arrivals).delete(keyOf(address));
    new ForgeStore(context).queuePoll(keyOf(address));
    context.emit({ kind: "forge.changed", data: {} });
    if (earlier && !kept && earlier.webhook?.id !== id) await dropHook({ ...repository, webhook: earlier.webhook });

    const { webhook } = repository;
    const { acp, command } = settings;
    const steps = { page: FORGES[kind].webhookPage(urlOf(address)), events: FORGES[kind].webhookEvents };
    const manual = webhook && webhook.id === undefined ? { ...steps, secret: webhook.secret } : undefined;
    const hasAgent = acp.length + command.length > 0;
    return { ...viewOf(repository), manual, hasAgent, cannotComment, isAccountAssumed: !told || undefined };
  },
});

/** A renamed repository keeps its key, so a new one under its former name needs another. */
function freeKey(all: Repository[], address: Address): string | undefined {
  let key: string | undefined;
  while (all.some((each) => keyOf(each) === keyOf({ ...address, key }))) key = `${keyOf({ ...address, key })}+`;
  return key;
}

async function signIn(typed: Address, connection: Connection): Promise<Address & { kind: ForgeKind; login?: string }> {
  try {
    const kind = await detectKind(typed.site, connection);
    const api = FORGES[kind].connect(typed, connection);
    return { site: typed.site, kind, ...(await api.locate()), login: await api.account() };
  } catch (error) {
    const causes: Record<number, string> = {
      401: `${typed.site} does not accept this token.`,
      403: "The token lacks a scope or a right that is needed.",
      404: `There is no repository ${urlOf(typed)}, or the token may not see it.`,
    };
    const cause =
      error instanceof ForgeError ? (causes[error.status ?? 0] ?? `${typed.site} cannot be used.`) : undefined;
    throw cause ? new Refusal(`${cause} (${messageOf(error)})`) : error;
  }
}

/** Returns why the webhook is still there, if it is. */
async function dropHook(repository: Repository): Promise<string | undefined> {
  const { webhook } = repository;
  if (!webhook) return undefined;
  if (webhook.id === undefined) return "Tactful did not create it";
  return connect(repository)
    .deleteWebhook(webhook.id)
    .then(() => undefined, messageOf);
}

export const remove = defineCommand({
  input: z.object({ repository: z.string() }),
  async run(context, input): Promise<{ url: string; hookRemains?: string }> {
    const repository = findRepository(loadRepositories(context.stateFolder), input.repository);
    saveRepository(context.stateFolder, repository, undefined);
    const hookRemains = await dropHook(repository);
    const [key, store] = [keyOf(repository), new ForgeStore(context)];
    context.table(polls).delete(key);
    context.table(arrivals).delete(key);
    for (const follow of store.followsIn(key)) end(store, follow, "its repository was removed");
    context.emit({ kind: "forge.changed", data: {} });
    return { url: urlOf(repository), hookRemains };
  },
});

export const list = defineCommand({
  openToAgents: "to read",
  input: z.object({}),
  run: (context): RepositoryView[] => loadRepositories(context.stateFolder).map(viewOf),
});
