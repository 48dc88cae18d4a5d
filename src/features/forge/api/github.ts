import * as z from "zod";
import type { Account, Address, Check, Edited, PullRequest, SubjectId, Text } from "../model.ts";
import { translator, verifier } from "./deliveries.ts";
import { ForgeError, restAskedBy, unless } from "./errors.ts";
import type { Forge, RepositoryApi, Rights, Webhook } from "./forge.ts";
import { type Connection, Http } from "./http.ts";
import {
  answersWith,
  listIn,
  listOf,
  MOST_PAGES,
  type Page,
  RestApi,
  shownWith,
  subjectUrlReader,
  withQuery,
} from "./rest.ts";
import { account, bodyOf, comment, hook, instant, type Pull, review, textOf, verdictOf } from "./shapes.ts";
import { runsThatCount, workflowRun } from "./workflows.ts";

const PAGE = 100;
const TEXT_EVENTS = ["issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment"];
const EVENTS = [...TEXT_EVENTS, "push", "status", "check_run"];

// Despite its name, `diff` holds the whole text as that edit left it. The newest comes first.
const HISTORY = `query($id: ID!) { node(id: $id) { ... on Comment {
  userContentEdits(first: 50) { nodes { editedAt deletedAt diff editor { login type: __typename } } }
} } }`;
const version = z.object({
  editedAt: instant,
  // An author can delete a version. Its changes would then pass for the next editor's, so such a history is not used.
  deletedAt: z.null().optional(),
  diff: z.string(),
  // GraphQL leaves off the suffix that sets an app's login apart from a user's.
  editor: account.transform(({ login, bot }) => ({ login: bot ? login.replace(/(\[bot\])?$/, "[bot]") : login, bot })),
});
const history = z.object({ node: z.object({ userContentEdits: z.object({ nodes: z.array(version) }) }) });
const graphAnswer = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string().optional() })).optional(),
});

const words = z.string().nullish();
const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: words,
  html_url: words,
  check_suite: z.object({ id: z.number() }).nullish(),
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words }).nullish(),
});
const CONCLUSIONS: Record<string, Check["state"]> = {
  success: "passed",
  neutral: "passed",
  skipped: "passed",
  failure: "failed",
  timed_out: "failed",
  startup_failure: "failed",
};
const ownHook = hook.extend({ last_response: z.object({ code: z.number().nullish(), message: words }).nullish() });

/** github.com, and the enterprises that it hosts under ghe.com. */
export function isHostedByGitHub(site: string): boolean {
  return /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(site);
}

class GitHubApi extends RestApi implements RepositoryApi {
  readonly #graph: Http;
  readonly #hasScopes: boolean;

  constructor(address: Address, connection: Connection) {
    const hosted = isHostedByGitHub(address.site);
    const api = hosted ? address.site.replace("//", "//api.") : `${address.site}/api`;
    super("github", new Http(hosted ? api : `${api}/v3`, connection), address);
    this.#graph = new Http(api, connection);
    this.#hasScopes = /^gh[po]_/.test(connection.token);
  }

  /** A classic or OAuth token without the scope gets the same 404 as one with it, but the answer lists its scopes. */
  override async commentRefusal(): Promise<string | undefined> {
    const refusal = await super.commentRefusal();
    const scopes = this.#hasScopes ? this.http.headers.get("x-oauth-scopes")?.split(/,\s*/) : undefined;
    const lacksScope = scopes !== undefined && !scopes.includes("repo") && !scopes.includes("public_repo");
    return lacksScope ? "it has neither the scope repo nor public_repo" : refusal;
  }

  async rightsOf(login: string): Promise<Rights> {
    const level = await this.levelOf(login);
    return level === "less" ? "none" : (level ?? "unknown");
  }

  async onlyWritersEditOthers(): Promise<boolean> {
    return true;
  }

  async editsOf(text: Text): Promise<Edited[] | undefined> {
    const data = await this.#query(HISTORY, { id: text.node });
    const versions = history.safeParse(data).data?.node.userContentEdits.nodes.toReversed() ?? [];
    // A history that does not lead to the text in hand proves nothing about it.
    if (!versions.some(({ diff }) => bodyOf("github", diff) === text.body)) return undefined;
    return versions.slice(1).map(({ editedAt, diff, editor }, index) => ({
      type: "edited",
      actor: editor,
      before: bodyOf("github", versions[index]?.diff),
      text: { ...text, body: bodyOf("github", diff), updatedAt: editedAt },
    }));
  }

  async reviewTexts(subject: SubjectId): Promise<Text[]> {
    const reviews = await this.list(`${this.root}/pulls/${subject}/reviews`, listOf(review));
    const bodies = reviews
      .filter(({ state }) => state !== "PENDING")
      .map((each) => ({
        ...textOf("github", "review", subject, each),
        review: `${each.id}`,
        verdict: verdictOf(each),
      }));
    const drafts = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
    const inline = (await this.list(`${this.root}/pulls/${subject}/comments`, listOf(comment)))
      .filter(({ pull_request_review_id }) => !drafts.includes(pull_request_review_id ?? 0))
      .map((each) => textOf("github", "inline comment", subject, each));
    const byId = new Map(bodies.map((body) => [body.review, body]));
    return [...bodies, ...inline.map((text) => shownWith(byId.get(text.review ?? ""), text))];
  }

  protected pullsQuery(branch: string): string {
    return `&head=${encodeURIComponent(`${this.address.owner}:${branch}`)}`;
  }

  /** A token may have the right to read only one of the two kinds. */
  override async checksOn(commit: string, forkOwner?: Account): Promise<Check[]> {
    const path = `${this.root}/commits/${commit}/check-runs`;
    const runs = await unless([403], this.list(path, listIn("check_runs", checkRun)));
    const statuses = await unless(runs ? [403] : [], super.checksOn(commit));
    const isInDoubt = runs?.some(
      ({ check_suite, conclusion }) => check_suite && conclusion && CONCLUSIONS[conclusion] !== "passed",
    );
    const ofCommit = `${this.root}/actions/runs?head_sha=${commit}`;
    const workflows =
      isInDoubt && (await unless([403, 404], this.list(ofCommit, listIn("workflow_runs", workflowRun))));
    const checks = runsThatCount(runs ?? [], workflows || [], forkOwner).map(
      ({ id, name, conclusion, html_url, app, output, startedBy }): Check => ({
        name,
        state: conclusion ? (CONCLUSIONS[conclusion] ?? "stopped") : "running",
        summary: output?.title ?? conclusion?.replace("_", " ") ?? "",
        url: html_url ?? undefined,
        report: [output?.summary, output?.text].filter(Boolean).join("\n") || undefined,
        log: app?.slug === "github-actions" ? String(id) : undefined,
        startedBy,
      }),
    );
    return [...(statuses ?? []), ...checks];
  }

  async logOf({ log }: Check): Promise<string | undefined> {
    return log && this.http.endOf(`${this.root}/actions/jobs/${log}/logs`);
  }

  async webhooks(): Promise<Webhook[] | undefined> {
    const hooks = await unless([403, 404], this.list(`${this.root}/hooks`, listOf(ownHook)));
    return hooks?.map(({ id, active, config, events, last_response: last }) => ({
      id,
      active,
      url: config.url,
      sendsJson: config.content_type === "json",
      lacks: events.includes("*") ? [] : TEXT_EVENTS.filter((event) => !events.includes(event)),
      takesTests: true,
      lastError: last?.message && !/^2/.test(`${last.code}`) ? last.message : undefined,
    }));
  }

  /** GitHub allows no second webhook to a URL. */
  async setWebhook(url: string, secret: string): Promise<number | undefined> {
    const inTheWay = (await this.webhooks())?.find((each) => each.url === url);
    return this.saveWebhook({ name: "web", events: EVENTS }, url, secret, inTheWay?.id);
  }

  async testWebhook(id: number): Promise<void> {
    await this.http.send("POST", `${this.root}/hooks/${id}/pings`, undefined, z.unknown());
  }

  protected conflictsOf({ mergeable }: Pull): PullRequest["conflicts"] {
    return mergeable === false ? "yes" : mergeable ? "no" : undefined;
  }

  /** A full page that has not changed comes with its old headers, which may know of no next one. */
  protected async list<Item extends object>(path: string, page: Page<Item>): Promise<Item[]> {
    const items: Item[] = [];
    for (let number = 1; number <= MOST_PAGES; number++) {
      const found = await this.http.get(withQuery(path, `per_page=${PAGE}&page=${number}`), page);
      items.push(...found);
      if (found.length < PAGE && !this.http.headers.get("link")?.includes('rel="next"')) break;
    }
    return items;
  }

  /** GraphQL reports its failures, rate limits too, with status 200. Undefined if it will never answer. */
  async #query(query: string, variables: object): Promise<unknown> {
    const answer = await unless([403, 404], this.#graph.send("POST", "/graphql", { query, variables }, graphAnswer));
    const passing = answer?.errors?.find(({ type = "" }) => !/^(NOT_FOUND|FORBIDDEN|INSUFFICIENT_SCOPES)$/.test(type));
    if (!passing) return answer?.data;
    const isLimit = /rate.?limit/i.test(`${passing.type} ${passing.message}`);
    const wait = isLimit ? restAskedBy(this.#graph.headers) : 0;
    throw new ForgeError(`GraphQL answered: ${passing.message ?? passing.type}`, undefined, wait);
  }
}

export const github: Forge = {
  kind: "github",
  answersAt: (http) => answersWith(http, "/api/v3/meta", "installed_version"),
  verifier,
  translate: translator("github"),
  readSubjectUrl: subjectUrlReader("pull"),
  webhookPage: (url) => `${url}/settings/hooks`,
  webhookEvents: EVENTS,
  whyUndelivered: () => undefined,
  connect: (address, connection) => new GitHubApi(address, connection),
};
