import { Refusal } from "../../../core/errors.ts";
import type { Address, ForgeKind } from "../model.ts";
import type { Forge, RepositoryApi } from "./forge.ts";
import { forgejo, gitea } from "./gitea.ts";
import { github, isHostedByGitHub } from "./github.ts";
import { type Connection, Http } from "./http.ts";

// Forgejo also answers at Gitea's paths, so it is asked first.
export const FORGES: Record<ForgeKind, Forge> = { forgejo, gitea, github };

export function connect(
  repository: Address & { kind: ForgeKind } & Pick<Connection, "token" | "proxy">,
  options: Pick<Connection, "signal" | "restFor"> = {},
): RepositoryApi {
  const { kind, token, proxy } = repository;
  return FORGES[kind].connect(repository, { token, proxy, ...options });
}

export async function detectKind(site: string, connection: Connection): Promise<ForgeKind> {
  if (isHostedByGitHub(site)) return "github";
  for (const { kind, answersAt } of Object.values(FORGES)) if (await answersAt(new Http(site, connection))) return kind;
  throw new Refusal(
    `${site} does not answer as Forgejo, Gitea or GitHub does. Give the address of the repository's front page.`,
  );
}

/** Splits the web address of an issue or pull request on any forge. */
export function readSubjectUrl(url: string): ReturnType<Forge["readSubjectUrl"]> {
  return Object.values(FORGES)
    .map((forge) => forge.readSubjectUrl(url))
    .find(Boolean);
}
