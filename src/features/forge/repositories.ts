import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { parseJson } from "./api/http.ts";
import { type ForgeKind, sameName } from "./model.ts";
import { DEFAULT_POLICY, type ForgeSettings, type Policy } from "./settings.ts";

export interface Address {
  /** The forge's own URL, which may have a path. */
  site: string;
  owner: string;
  name: string;
}

export interface Repository extends Address {
  kind: ForgeKind;
  token: string;
  /** The token's login. */
  account: string;
  /** A person uses the account too, so only marked writes are the agent's. */
  shared: boolean;
  /** What follows the `@` in a mention of the agent. */
  handle: string;
  /** Absent when it is only polled. */
  webhook?: {
    url: string;
    /** The URL is the receiver's own, and not one that the person gave. */
    direct: boolean;
    secret: string;
    /** Absent when the person makes the webhook. */
    id?: number;
  };
  addedAt: number;
}

const FILE = "forges.json";

export function loadRepositories(stateFolder: string): Repository[] {
  const path = join(stateFolder, FILE);
  // The parser's own error would quote the file, which holds tokens.
  const repositories = existsSync(path) ? parseJson(new TextDecoder().decode(readFileSync(path))) : [];
  if (Array.isArray(repositories) && repositories.every(isWhole)) return repositories;
  throw new Refusal(`${path} is damaged. Mend it, or delete it and run tactful forge add again.`);
}

function isWhole(stored: Partial<Repository> | null): boolean {
  return (["site", "owner", "name", "kind", "token", "account"] as const).every(
    (field) => typeof stored?.[field] === "string",
  );
}

/** Replaces or, given nothing, removes the repository at this address. */
export function saveRepository(stateFolder: string, address: Address, repository: Repository | undefined): void {
  const others = loadRepositories(stateFolder).filter((other) => keyOf(other) !== keyOf(address));
  const path = join(stateFolder, FILE);
  const text = JSON.stringify(repository ? [...others, repository] : others, null, 2);
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

export function urlOf({ site, owner, name }: Address): string {
  return `${site}/${owner}/${name}`;
}

/** `host/owner/name`, the same however the URL was spelled. */
export function keyOf(address: Address): string {
  return normalised(urlOf(address));
}

/** An issue or pull request. `repository` is a key. */
export interface Place {
  repository: string;
  number: number;
}

export function subjectOf({ repository, number }: Place): string {
  return `${repository}#${number}`;
}

function normalised(url: string): string {
  return url.toLowerCase().replace(/^https?:\/\/|(\.git)?\/?$/g, "");
}

export function parseAddress(text: string): Address {
  const url = URL.parse(text.trim());
  const [, path, owner, name] = /^(.*)\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? "") ?? [];
  const hosted = /^(www\.)?github\.com$/.test(url?.host ?? "");
  const isPage = (hosted && path !== "") || (/^(issues|pulls?)$/.test(owner ?? "") && /^\d+$/.test(name ?? ""));
  if (!url || !/^https?:$/.test(url.protocol) || !owner || !name || isPage) {
    throw new Refusal("Expected a repository's web address, such as https://codeberg.org/owner/name.");
  }
  return { site: hosted ? "https://github.com" : url.origin + path, owner, name };
}

/** Finds an added repository by its URL or by `owner/name`. */
export function findRepository(repositories: Repository[], reference: string): Repository {
  const [found, second] = repositories.filter((repository) => isNamed(repository, reference));
  if (!found) throw new Refusal(`${reference} has not been added. Run: tactful forge add <repository url>`);
  if (second) throw new Refusal(`${reference} is on more than one forge. Give its URL.`);
  return found;
}

function isNamed(repository: Repository, reference: string): boolean {
  return keyOf(repository) === normalised(reference) || sameName(`${repository.owner}/${repository.name}`, reference);
}

/** Reads an issue's or pull request's URL, or `owner/name#7`. */
export function findSubject(repositories: Repository[], reference: string): Place {
  const [, where, number] = /^(.+?)(?:\/(?:issues|pulls?)\/|#)(\d{1,9})(?:[/?#].*)?$/.exec(reference.trim()) ?? [];
  if (!where) throw new Refusal("Expected the URL of an issue or pull request, or owner/name#7.");
  return { repository: keyOf(findRepository(repositories, where)), number: Number(number) };
}

export function policyOf(settings: ForgeSettings, repository: Repository): Policy {
  const entries = Object.entries(settings.repositories);
  return entries.find(([url]) => normalised(url) === keyOf(repository))?.[1] ?? DEFAULT_POLICY;
}

/** The keys of `[forge.repositories]` that match no added repository. */
export function strayPolicies(settings: ForgeSettings, repositories: Repository[]): string[] {
  return Object.keys(settings.repositories).filter((url) => !repositories.some((it) => keyOf(it) === normalised(url)));
}
