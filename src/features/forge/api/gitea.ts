import * as z from "zod";
import { once } from "../../../core/once.ts";
import { LOOPBACK } from "../../../system/proxy.ts";
import { type Check, type PullRequest, type SubjectId, sameName, type Text } from "../model.ts";
import { translator, verifier } from "./deliveries.ts";
import { ForgeError, unless } from "./errors.ts";
import type { Forge, RepositoryApi, Rights, Webhook } from "./forge.ts";
import { Http } from "./http.ts";
import {
  answersWith,
  isWriteLevel,
  listIn,
  listOf,
  MOST_PAGES,
  type Page,
  RestApi,
  shownWith,
  subjectUrlReader,
  withQuery,
} from "./rest.ts";
import { account, comment, hook, issue, type Pull, type Review, review, textOf, verdictOf } from "./shapes.ts";

const PAGE = 50;
/** A server may cap its pages. This is as small as is reckoned with. */
const SMALLEST_PAGE = 10;
const MOST_ACCOUNTS_TRIED = 50;
const PRIVATE =
  /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|\[f[cd])|^[^.]+$|\.(local|lan|internal|home\.arpa|ts\.net)$/i;

const TEXT_EVENTS = ["issues", "issue_comment", "pull_request", "pull_request_comment"];
/** Forgejo lists these three where Gitea lists `pull_request_review`. */
const REVIEW_EVENTS = ["approved", "rejected", "comment"].map((kind) => `pull_request_review_${kind}`);

const team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const timelineEntry = z.looseObject({ type: z.string(), review_id: z.number().optional() });
const reviewEntry = z.looseObject({ id: z.number(), state: z.string() });
const run = z.object({ id: z.number(), html_url: z.string() });

/** Gitea, and Forgejo, which forked from it. */
class GiteaApi extends RestApi implements RepositoryApi {
  // An instance serves one job, which may ask about many people.
  readonly #teams = once(() => this.#readTeams());
  readonly #assignees = once(() => unless([403, 404], this.list(`${this.root}/assignees`, listOf(account))));

  /**
   * Forgejo's tokens for a single repository may not read their user. But the permission call answers a write-level
   * token only about itself, and the search for issues knows which are the token's own.
   */
  override async account(): Promise<string | undefined> {
    const told = await super.account();
    if (told) return told;
    const search = "/repos/issues/search?created=true&state=all&page=1&limit=1";
    const [own] = (await unless([403, 404], this.http.get(search, listOf(issue)))) ?? [];
    if (own) return own.user.login;
    const answered: string[] = [];
    for (const { login } of ((await this.#assignees()) ?? []).slice(0, MOST_ACCOUNTS_TRIED)) {
      if ((await this.levelOf(login)) && answered.push(login) > 1) return undefined;
    }
    return answered[0];
  }

  /**
   * The permission call refuses a write-level token, and overlooks teams. Assignees are exactly the writers of a
   * personal repository, but an organisation's include readers. So each is believed only where it is right.
   */
  async rightsOf(login: string): Promise<Rights> {
    const level = await this.levelOf(login);
    if (level === "write") return "write";
    const teams = await this.#teams();
    if (level === "less" && teams === "personal") return "none";

    const assignees = await this.#assignees();
    if (assignees && !assignees.some((user) => sameName(user.login, login))) return "none";
    if (teams === "personal") return assignees ? "write" : "unknown";
    if (!teams) return "unknown";

    let sawAll = level !== undefined;
    for (const { id, permission, units_map } of teams) {
      const isAdmin = permission === "admin" || permission === "owner";
      if (!isAdmin && !isWriteLevel(units_map?.["repo.code"])) continue;
      const members = await unless([403, 404], this.list(`/teams/${id}/members`, listOf(account)));
      if (members?.some((user) => sameName(user.login, login))) return "write";
      if (!members) sawAll = false;
    }
    return sawAll ? "none" : "unknown";
  }

  /** An organisation can give a team write access to issues alone. */
  async onlyWritersEditOthers(): Promise<boolean> {
    return (await this.#teams()) === "personal";
  }

  async editsOf(): Promise<undefined> {
    return undefined;
  }

  async reviewTexts(subject: SubjectId): Promise<Text[]> {
    const listed = await this.list(`${this.root}/pulls/${subject}/reviews`, listOf(reviewEntry));
    const submitted = listed
      .filter(({ state }) => state !== "PENDING" && state !== "REQUEST_REVIEW")
      .map((each) => review.parse(each));
    const bodies = await this.#reviewBodies(subject, submitted);
    const texts: Text[] = [];
    for (const { id, comments_count } of submitted) {
      const body = bodies.get(id);
      const path = `${this.root}/pulls/${subject}/reviews/${id}/comments`;
      const inline = comments_count === 0 ? [] : await this.list(path, listOf(comment));
      if (body) texts.push(body);
      for (const each of inline)
        texts.push(shownWith(body, { ...textOf(this.kind, "inline comment", subject, each), review: String(id) }));
    }
    return texts;
  }

  protected pullsQuery(): string {
    return "";
  }

  /** A status of Gitea's own Actions links to its job. Forgejo's API gives no logs. */
  async logOf({ url = "" }: Check, commit: string): Promise<string | undefined> {
    const place = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url)?.[0];
    if (!place || this.kind !== "gitea") return undefined;
    const runs = await this.list(`${this.root}/actions/runs?head_sha=${commit}`, listIn("workflow_runs", run));
    for (const { id } of runs) {
      const jobs = await this.list(`${this.root}/actions/runs/${id}/jobs`, listIn("jobs", run));
      const job = jobs.find(({ html_url }) => html_url.endsWith(place));
      if (job) return this.http.endOf(`${this.root}/actions/jobs/${job.id}/logs`);
    }
    return undefined;
  }

  async webhooks(): Promise<Webhook[] | undefined> {
    const hooks = await unless([403, 404], this.list(`${this.root}/hooks`, listOf(hook)));
    return hooks?.map(({ id, active, config, events }) => {
      const reviews = REVIEW_EVENTS.every((event) => events.includes(event)) ? [] : ["pull_request_review"];
      const lacks = [...TEXT_EVENTS, ...reviews].filter((event) => !events.includes(event));
      return {
        id,
        active,
        url: config.url,
        sendsJson: config.content_type === "json",
        lacks,
        takesTests: events.includes("push"),
      };
    });
  }

  setWebhook(url: string, secret: string): Promise<number | undefined> {
    return this.saveWebhook({ type: this.kind, events: eventsOf(this.kind) }, url, secret);
  }

  /** It comes as a push, so only to a webhook that takes those. */
  async testWebhook(id: number): Promise<void> {
    await this.http.send("POST", `${this.root}/hooks/${id}/tests`, undefined, z.unknown());
  }

  /** It is also false for a draft, and for some seconds after each push. */
  protected conflictsOf({ mergeable, draft }: Pull): PullRequest["conflicts"] {
    return mergeable ? "no" : draft ? undefined : "maybe";
  }

  /**
   * A short page need not be the last: a server can cap the size, and takes out what is hidden after paging. Some lists
   * ignore paging, and give the same page for ever.
   */
  protected async list<Item extends object>(path: string, page: Page<Item>): Promise<Item[]> {
    const items = new Map<unknown, Item>();
    for (let number = 1; number <= MOST_PAGES; number++) {
      const before = items.size;
      const found = await this.http.get(withQuery(path, `limit=${PAGE}&page=${number}`), page);
      for (const item of found) items.set("id" in item ? item.id : JSON.stringify(item), item);
      const total = Number(this.http.headers.get("x-total-count") ?? Number.NaN);
      if (items.size >= total || (items.size === before && !(number * PAGE < total))) break;
    }
    return [...items.values()];
  }

  /**
   * Only the timeline has a review's comment id and its edited text. It has no true total, and inline comments are
   * taken out after paging, so that whole pages in its middle can be empty.
   */
  async #reviewBodies(subject: SubjectId, reviews: Review[]): Promise<Map<number, Text>> {
    const bodies = new Map<number, Text>();
    const hidden = reviews.reduce((sum, { comments_count = 0 }) => sum + comments_count, 0);
    let empty = 0;
    for (let page = 1; page <= MOST_PAGES && bodies.size < reviews.length; page++) {
      const path = `${this.root}/issues/${subject}/timeline?limit=${PAGE}&page=${page}`;
      const entries = await this.http.get(path, listOf(timelineEntry));
      empty = entries.length === 0 ? empty + 1 : 0;
      if (empty > 1 + hidden / SMALLEST_PAGE) break;
      for (const entry of entries) {
        // It also shows other people's drafts.
        const found = entry.type === "review" && reviews.find(({ id }) => id === entry.review_id);
        if (!found) continue;
        const text = textOf(this.kind, "review", subject, comment.parse(entry));
        bodies.set(found.id, { ...text, review: String(found.id), verdict: verdictOf(found) });
      }
    }
    return bodies;
  }

  async #readTeams(): Promise<z.output<typeof team>[] | "personal" | undefined> {
    try {
      return await unless([403, 404], this.list(`${this.root}/teams`, listOf(team)));
    } catch (error) {
      if (error instanceof ForgeError && error.status === 405) return "personal";
      throw error;
    }
  }
}

/** Forgejo sends no commit statuses. */
function eventsOf(kind: Forge["kind"]): string[] {
  return [...TEXT_EVENTS, "pull_request_review", "push", ...(kind === "gitea" ? ["status"] : [])];
}

function family(kind: "gitea" | "forgejo", name: string, versionPath: string): Forge {
  return {
    kind,
    answersAt: (http) => answersWith(http, versionPath, "version"),
    verifier,
    translate: translator(kind),
    readSubjectUrl: subjectUrlReader("pulls"),
    webhookPage: (url) => `${url}/settings/hooks`,
    webhookEvents: eventsOf(kind),
    whyUndelivered(webhookUrl) {
      const { hostname } = new URL(webhookUrl);
      const group = LOOPBACK.test(hostname) ? "loopback" : PRIVATE.test(hostname) ? "private" : undefined;
      return (
        group &&
        `${name} refuses webhooks to ${group} addresses unless its app.ini has ` +
          `ALLOWED_HOST_LIST = external,${group} under [webhook]`
      );
    },
    connect: (address, connection) => new GiteaApi(kind, new Http(`${address.site}/api/v1`, connection), address),
  };
}

export const gitea: Forge = family("gitea", "Gitea", "/api/v1/version");
export const forgejo: Forge = family("forgejo", "Forgejo", "/api/forgejo/v1/version");
