import * as z from "zod";
import type { Account, Address, Check, ForgeKind, PullRequest, SubjectId, Text } from "../model.ts";
import { ForgeError, unless } from "./errors.ts";
import type { Http } from "./http.ts";
import { comment, commitStatus, hook, issue, type Pull, pull, textOf } from "./shapes.ts";

export const MOST_PAGES = 200;

/** Reads the items out of one page. */
export type Page<Item> = z.ZodType<Item[]>;

/** Gitea gives `null` for an empty list. */
export function listOf<Item>(item: z.ZodType<Item>): Page<Item> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** For a list that comes as one field of an object. */
export function listIn<Item>(field: string, item: z.ZodType<Item>): Page<Item> {
  return z.object({ [field]: listOf(item) }).transform((page) => page[field] ?? []);
}

const STATES: Record<string, Check["state"]> = {
  success: "passed",
  warning: "passed",
  skipped: "passed",
  failure: "failed",
  error: "failed",
  pending: "running",
};

/** The calls in which Gitea and Forgejo follow GitHub. */
export abstract class RestApi {
  protected readonly kind: ForgeKind;
  protected readonly http: Http;
  protected readonly address: Address;
  protected readonly root: string;

  constructor(kind: ForgeKind, http: Http, address: Address) {
    this.kind = kind;
    this.http = http;
    this.address = address;
    this.root = `/repos/${address.owner}/${address.name}`;
  }

  abstract reviewTexts(subject: SubjectId): Promise<Text[]>;

  /** Reads page after page, to the end. */
  protected abstract list<Item extends object>(path: string, page: Page<Item>): Promise<Item[]>;

  protected abstract conflictsOf(pull: Pull): PullRequest["conflicts"];

  get answeredAt(): number | undefined {
    return this.http.answeredAt;
  }

  get wasRedirected(): boolean {
    return this.http.wasRedirected;
  }

  async locate(): Promise<{ owner: string; name: string }> {
    const shape = z.object({ owner: z.object({ login: z.string() }), name: z.string() });
    const { owner, name } = await this.http.get(this.root, shape);
    return { owner: owner.login, name };
  }

  async account(): Promise<string | undefined> {
    return (await unless([403], this.http.get("/user", z.object({ login: z.string() }))))?.login;
  }

  async conversation(subject: SubjectId): Promise<Text[]> {
    const opening = await unless([410], this.http.get(`${this.root}/issues/${subject}`, issue));
    if (!opening) return [];
    const comments = await this.list(`${this.root}/issues/${subject}/comments`, listOf(comment));
    const reviews = opening.pull_request ? await this.reviewTexts(subject) : [];
    const rest = [...comments.map((each) => textOf(this.kind, "comment", subject, each)), ...reviews];
    return [textOf(this.kind, "description", subject, opening), ...rest.sort((a, b) => a.createdAt - b.createdAt)];
  }

  async changedSince(since: number): Promise<Text[]> {
    const query = `since=${new Date(since).toISOString().replace(/\.\d+/, "")}`;
    const subjects = await this.list(`${this.root}/issues?state=all&${query}`, listOf(issue));
    const comments = await this.list(`${this.root}/issues/comments?${query}`, listOf(comment));
    return [
      ...subjects.map((each) => textOf(this.kind, "description", String(each.number), each)),
      ...comments.flatMap((each) => {
        const subject = /\/(\d+)#[^/]*$/.exec(each.html_url)?.[1];
        return subject ? textOf(this.kind, "comment", subject, each) : [];
      }),
    ].filter(({ updatedAt }) => updatedAt >= since);
  }

  async hasOpenSubjects(): Promise<boolean> {
    const path = `${this.root}/issues?state=open&page=1&limit=1&per_page=1`;
    return (await this.http.get(path, listOf(z.unknown()))).length > 0;
  }

  async pullRequest(subject: SubjectId): Promise<PullRequest | undefined> {
    const found = await unless([404, 410], this.http.get(`${this.root}/pulls/${subject}`, pull));
    if (!found) return undefined;
    const { html_url: url, user: author, head, merged_at, state } = found;
    return {
      subject,
      url,
      author,
      state: merged_at ? "merged" : state === "open" ? "open" : "closed",
      branch: head.ref,
      head: head.sha,
      forkOwner: isFromFork(found) ? (head.repo?.owner ?? author) : undefined,
      conflicts: this.conflictsOf(found),
    };
  }

  async headOf(branch: string): Promise<string | undefined> {
    const path = `${this.root}/branches/${branch.split("/").map(encodeURIComponent).join("/")}`;
    const shape = z.object({ commit: z.object({ id: z.string().optional(), sha: z.string().optional() }) });
    const commit = (await unless([404], this.http.get(path, shape)))?.commit;
    return commit?.sha ?? commit?.id;
  }

  async checksOn(commit: string): Promise<Check[]> {
    const statuses = await this.list(`${this.root}/commits/${commit}/status`, listIn("statuses", commitStatus));
    return statuses.map(({ context, status, state, description, target_url }) => ({
      name: context,
      state: STATES[status ?? state ?? ""] ?? "stopped",
      summary: description ?? "",
      url: target_url ? URL.parse(target_url, this.address.site)?.href : undefined,
    }));
  }

  async post(subject: SubjectId, body: string): Promise<Text> {
    const posted = await this.http.send("POST", `${this.root}/issues/${subject}/comments`, { body }, comment);
    return textOf(this.kind, "comment", subject, posted);
  }

  /** Sends an empty comment to issue 0, which cannot exist. Only 403 proves anything, or 423 for an archive. */
  async commentRefusal(): Promise<string | undefined> {
    const error = await this.post("0", "").catch((thrown: unknown) => thrown);
    return error instanceof ForgeError && (error.status === 403 || error.status === 423) ? error.message : undefined;
  }

  async deleteWebhook(id: number): Promise<void> {
    await unless([404], this.http.send("DELETE", `${this.root}/hooks/${id}`, undefined, z.unknown()));
  }

  /** Makes a webhook or, given its id, changes one. */
  protected async saveWebhook(fields: object, url: string, secret: string, id?: number): Promise<number | undefined> {
    // With the form content type, Gitea would not sign the bytes that it sends.
    const body = { ...fields, active: true, config: { url, secret, content_type: "json" } };
    const [method, path] = id === undefined ? ["POST", "/hooks"] : ["PATCH", `/hooks/${id}`];
    return (await unless([403, 404], this.http.send(method, this.root + path, body, hook)))?.id;
  }

  async pullRequestOf(branch: string): Promise<SubjectId | undefined> {
    const open = await this.#openPulls(branch);
    return open.find((each) => each.head.ref === branch && !isFromFork(each))?.number.toString();
  }

  async proposersOf(branch: string, commit: string): Promise<Account[]> {
    return (await this.#openPulls(branch)).filter(({ head }) => head.sha === commit).map(({ user }) => user);
  }

  #openPulls(branch: string): Promise<Pull[]> {
    return this.list(`${this.root}/pulls?state=open${this.pullsQuery(branch)}`, listOf(pull));
  }

  /** What narrows a list of pull requests to those of a branch, where the forge can. */
  protected abstract pullsQuery(branch: string): string;

  /** The level that the permission call gives, or undefined if it refuses. */
  protected async levelOf(login: string): Promise<"write" | "less" | undefined> {
    const path = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await unless([403, 404], this.http.get(path, z.object({ permission: z.string() })));
    return answer && (isWriteLevel(answer.permission) ? "write" : "less");
  }
}

/** A fork that was deleted has no repository. */
function isFromFork({ head, base }: Pull): boolean {
  return !head.repo || head.repo.id !== base.repo?.id;
}

export function isWriteLevel(level: string | undefined): boolean {
  return level === "write" || level === "admin" || level === "owner";
}

export function withQuery(path: string, query: string): string {
  return `${path}${path.includes("?") ? "&" : "?"}${query}`;
}

/** An inline comment may be drafted long before its review is submitted, which is when others first see it. */
export function shownWith(review: Text | undefined, inline: Text): Text {
  const shownAt = review?.createdAt ?? 0;
  return { ...inline, createdAt: Math.max(inline.createdAt, shownAt), updatedAt: Math.max(inline.updatedAt, shownAt) };
}

/** A sign-in page, which is what some servers give for an unknown path, fails with status 200. */
export async function answersWith(http: Http, path: string, field: string): Promise<boolean> {
  return (await unless([200, 403, 404, 406], http.get(path, z.object({ [field]: z.string() })))) !== undefined;
}

/** The three forges shape the address of an issue alike, and that of a pull request but for one word. */
export function subjectUrlReader(pulls: string) {
  const pattern = new RegExp(`^(https?://.+?)/(issues|${pulls})/(\\d{1,9})(?:[/?#].*)?$`, "i");
  return (url: string): { repository: string; subject: SubjectId; isPull: boolean } | undefined => {
    const [, repository, word, number] = pattern.exec(url) ?? [];
    return repository ? { repository, subject: String(Number(number)), isPull: word === pulls } : undefined;
  };
}
