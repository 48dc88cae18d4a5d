import * as z from "zod";
import { Refusal } from "../../../core/errors.ts";
import type { ForgeKind } from "../model.ts";
import type { Address, Repository } from "../repositories.ts";
import type { Forge } from "./forge.ts";
import { Gitea } from "./gitea.ts";
import { GitHub } from "./github.ts";
import { Http, unless } from "./http.ts";

export function connect(repository: Address & Pick<Repository, "kind" | "token">, signal?: AbortSignal): Forge {
  const { kind, site, token } = repository;
  if (kind === "github") return new GitHub(repository, token, signal);
  return new Gitea(kind, new Http(`${site}/api/v1`, token, signal), repository);
}

// Forgejo also answers at Gitea's path, so it is asked first.
const PROBES = [
  ["forgejo", "/api/forgejo/v1/version", "version"],
  ["gitea", "/api/v1/version", "version"],
  ["github", "/api/v3/meta", "installed_version"],
] as const;

export async function detectKind(site: string, token: string): Promise<ForgeKind> {
  if (site === "https://github.com") return "github";
  const http = new Http(site, token);
  for (const [kind, path, field] of PROBES) {
    // A sign-in page, which is what some servers give for an unknown path, fails with status 200.
    if (await unless([200, 403, 404, 406], http.get(path, z.object({ [field]: z.string() })))) return kind;
  }
  throw new Refusal(
    `${site} does not answer as Forgejo, Gitea or GitHub does. Give the address of the repository's front page.`,
  );
}
