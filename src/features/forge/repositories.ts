import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import type { ProxyVariables } from "../../system/proxy.ts";
import { parseJson } from "./api/http.ts";
import { readSubjectUrl } from "./api/index.ts";
import { type Address, type ForgeKind, type SubjectId, sameName } from "./model.ts";
import { DEFAULT_WHO_MAY, type ForgeSettings, type WhoMay } from "./settings.ts";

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
  /** Those of the shell that added it, since the daemon may have been started without them. */
  proxy?: ProxyVariables;
  addedAt: number;
}

export class DamagedFile extends Refusal {}

const FILE = "forges.json";

export function loadRepositories(stateFolder: string): Repository[] {
  const path = join(stateFolder, FILE);
  // The parser's own error would quote the file, which holds tokens.
  const repositories = existsSync(path) ? parseJson(new TextDecoder().decode(readFileSync(path))) : [];
  if (Array.isArray(repositories) && repositories.every(isWhole)) return repositories;
  throw new DamagedFile(`${path} is damaged. Mend it, or delete it and run tactful forge add again.`);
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

/** Changes a repository, unless it has been removed. Returns it as it is then. */
export function updateRepository(
  stateFolder: string,
  key: string,
  change: Partial<Repository>,
): Repository | undefined {
  const stored = loadRepositories(stateFolder).find((each) => keyOf(each) === key);
  const updated = stored && { ...stored, ...change, key };
  if (stored) saveRepository(stateFolder, stored, updated);
  return updated;
}

export function urlOf({ site, owner, name }: Address): string {
  return `${site}/${owner}/${name}`;
}

/** `host/owner/name` as it was first added, the same however the URL was spelled. */
export function keyOf(address: Address): string {
  return address.key ?? normalised(urlOf(address));
}

export function isAt(repository: Address, url: string): boolean {
  return normalised(urlOf(repository)) === normalised(url);
}

/** An issue or pull request. `repository` is a key. */
export interface Subject {
  repository: string;
  subject: SubjectId;
}

export function subjectKey({ repository, subject }: Subject): string {
  return `${repository}#${subject}`;
}

/** As `subjectKey`, with the name that the repository has today. */
export function subjectName(repository: Address, subject: SubjectId): string {
  return `${normalised(urlOf(repository))}#${subject}`;
}

/** By key. They are only for showing, so a damaged file gives none. */
export function presentNames(stateFolder: string): Map<string, string> {
  try {
    return new Map(loadRepositories(stateFolder).map((each) => [keyOf(each), normalised(urlOf(each))]));
  } catch {
    return new Map();
  }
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
  const named = repositories.filter((repository) => isNamed(repository, reference));
  const [found, second] = named.length > 0 ? named : repositories.filter((each) => wasNamed(each, reference));
  if (!found) throw new Refusal(`${reference} has not been added. Run: tactful forge add <repository url>`);
  if (second) throw new Refusal(`${reference} is on more than one forge. Give its URL.`);
  return found;
}

function isNamed(repository: Repository, reference: string): boolean {
  return isAt(repository, reference) || sameName(`${repository.owner}/${repository.name}`, reference);
}

function wasNamed({ key }: Repository, reference: string): boolean {
  return key !== undefined && [key, key.split("/").slice(-2).join("/")].includes(normalised(reference));
}

/** Reads an issue's or pull request's URL, or `owner/name#7`. */
export function findSubject(repositories: Repository[], reference: string): Subject {
  const [, short, id = ""] = /^([^#\s]+)#0*(\d{1,9})$/.exec(reference.trim()) ?? [];
  const found = readSubjectUrl(reference.trim()) ?? (short ? { repository: short, subject: id } : undefined);
  if (!found) throw new Refusal("Expected the URL of an issue or pull request, or owner/name#7.");
  return { repository: keyOf(findRepository(repositories, found.repository)), subject: found.subject };
}

/** What was written for a repository's former name goes on holding, unless its new one has a section too. */
export function whoMayIn(settings: ForgeSettings, repository: Repository): WhoMay {
  const entries = Object.entries(settings.repositories);
  const found = entries.find(([url]) => isAt(repository, url)) ?? entries.find(([url]) => wasNamed(repository, url));
  return found?.[1] ?? DEFAULT_WHO_MAY;
}

/** The keys of `[forge.repositories]` that match no added repository. */
export function strayPolicies(settings: ForgeSettings, repositories: Repository[]): string[] {
  return Object.keys(settings.repositories).filter(
    (url) => !repositories.some((it) => isAt(it, url) || wasNamed(it, url)),
  );
}
