import { randomBytes } from "node:crypto";
import * as z from "zod";
import { SECOND } from "../../core/duration.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { defineCommand } from "../../core/feature.ts";
import { connect, detectKind } from "./api/connect.ts";
import { ForgeError } from "./api/http.ts";
import { checkCommenting } from "./doctor.ts";
import { sameName } from "./model.ts";
import { checkPort, localUrl } from "./receive/address.ts";
import {
  type Address,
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

/** What may be shown of a repository: no token and no secret. */
export interface RepositoryView extends Pick<Repository, "kind" | "account" | "shared" | "handle"> {
  url: string;
  webhook: string | null;
}

export interface Added extends RepositoryView {
  /** Present when the token may not create the webhook, so the person has to. */
  manual?: { page: string; secret: string; events: readonly string[] };
  hasAgent: boolean;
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
    const settings = context.settings(forgeSettings);
    const { kind, account, ...address } = await signIn(parseAddress(input.url), token);
    const forge = connect({ ...address, kind, token });
    const cannotComment = await checkCommenting(address, forge);
    const earlier = loadRepositories(context.stateFolder).find((each) => keyOf(each) === keyOf(address));
    const sameAccount = earlier && sameName(earlier.account, account) ? earlier : undefined;
    const shared = input.shared ?? sameAccount?.shared ?? sameName(account, address.owner);
    const usualHandle = sameAccount?.shared === shared ? sameAccount.handle : shared ? "tactful" : account;

    const given = input.webhookUrl ?? (earlier?.webhook?.direct ? undefined : earlier?.webhook?.url);
    const url = input.poll ? undefined : (given ?? localUrl(settings, address.site));
    if (url !== undefined) await checkPort(context);
    const fresh = randomBytes(32).toString("hex");
    const id = url === undefined ? undefined : await forge.setHook(url, fresh);
    // A webhook that this token cannot replace goes on working with the secret that it has.
    const kept = id === undefined && url === earlier?.webhook?.url ? earlier?.webhook : undefined;
    const repository: Repository = {
      ...address,
      kind,
      token,
      account,
      shared,
      handle: input.handle?.replace("@", "") ?? usualHandle,
      webhook: url === undefined ? undefined : (kept ?? { url, direct: given === undefined, secret: fresh, id }),
      // Forges count whole seconds.
      addedAt: earlier?.addedAt ?? context.now - (context.now % SECOND),
    };
    saveRepository(context.stateFolder, address, repository);
    context.emit({ kind: "forge.changed", data: {} });
    if (earlier && !kept && earlier.webhook?.id !== id) await dropHook({ ...earlier, token });

    const { webhook } = repository;
    const { acp, command } = settings;
    const page = `${urlOf(address)}/settings/hooks`;
    const manual =
      webhook && webhook.id === undefined ? { page, secret: webhook.secret, events: forge.hookEvents } : undefined;
    return { ...viewOf(repository), manual, hasAgent: acp.length + command.length > 0, cannotComment };
  },
});

async function signIn(typed: Address, token: string): Promise<Address & Pick<Repository, "kind" | "account">> {
  try {
    const kind = await detectKind(typed.site, token);
    return { site: typed.site, kind, ...(await connect({ ...typed, kind, token }).identify()) };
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
  openToAgents: "to read",
  input: z.object({}),
  run: (context): RepositoryView[] => loadRepositories(context.stateFolder).map(viewOf),
});
