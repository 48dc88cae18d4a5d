import { createHmac, hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { ForgejoWays, GiteaWays } from "./forge-gitea.ts";
import { GitHubWays } from "./forge-github.ts";

export interface ForgeOptions {
  dialect?: "gitea" | "forgejo" | "github";
  /** The token's login. */
  account?: string;
  /** Whether the token is a repository admin's. */
  admin?: boolean;
  /** False is a token for this one repository, which may not read its user. */
  readsUser?: boolean;
  /** Makes the owner an organisation, whose people get their rights from teams. */
  organisation?: boolean;
  /** False drops every delivery, as a stock Gitea does for loopback. */
  reaches?: boolean;
  /** Every name under `owner/` is this repository. */
  anyName?: boolean;
  now?: () => number;
}

export const TOKEN = "token-for-tests";
const WRITERS = ["owner", "writer", "bot", "other-bot"];
const WAYS = { gitea: GiteaWays, forgejo: ForgejoWays, github: GitHubWays };

/**
 * A stand-in for one repository, `owner/demo`, with one issue or pull request. This holds what is in it. How that is
 * spelled, paged, limited and delivered is each forge's own, in forge-gitea.ts and forge-github.ts.
 */
export class FakeForge {
  name = "demo";
  /** Subject 1's description, then its comments. */
  texts = [];
  /** Set if subject 1 is a pull request. */
  pull;
  reviews = [];
  /** Heads, by branch. */
  branches = {};
  checks = [];
  hooks = [];
  /** Deliveries that have not been sent yet. Tests may reorder, repeat or drop them. */
  outbox = [];
  requests: string[] = [];
  /** Those that were answered with anything but 304. */
  counted: string[] = [];
  /** Gives an answer to a request instead of the usual. With `late`, the request takes effect first. */
  fail: (request: string) => { status: number; late?: boolean; headers?: object; body?: object } | undefined = () =>
    undefined;
  readonly writers = WRITERS;
  readonly options;
  readonly #ways;
  readonly #server = createServer((request, response) => this.#serve(request, response));
  #lastId = 0;

  constructor(options: ForgeOptions = {}) {
    this.options = {
      dialect: "gitea",
      account: "bot",
      admin: true,
      readsUser: true,
      reaches: true,
      now: Date.now,
      ...options,
    };
    this.#ways = new WAYS[this.options.dialect](this);
  }

  get origin() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  get url() {
    return `${this.origin}/owner/${this.name}`;
  }

  get subjectUrl() {
    return `${this.url}/${this.pull ? this.#ways.pulls : "issues"}/1`;
  }

  /** What Tactful has posted. */
  get replies(): string[] {
    return this.texts.filter(({ posted }) => posted).map(({ body }) => body);
  }

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** The first text opens the subject, and later ones are comments. */
  write(login: string, body: string) {
    const opens = this.texts.length === 0;
    const text = {
      ...this.#text(login, body),
      ...(opens && { number: 1, title: "A plan", html_url: this.subjectUrl }),
    };
    if (opens && this.pull) text.pull_request = {};
    Object.defineProperty(text, "versions", { value: [{ editedAt: this.time(), diff: body, editor: text.user }] });
    this.texts.push(text);
    this.#announceText(text, login, opens ? "opened" : "created");
    return text;
  }

  edit(login: string, text, body: string) {
    const changes = { body: { from: text.body } };
    Object.assign(text, { body, updated_at: this.time() });
    text.versions.unshift({ editedAt: this.time(), diff: body, editor: this.user(login) });
    this.#announceText(text, login, "edited", changes);
  }

  click(login: string, text, label: string) {
    const box = new RegExp(`\\[(.)\\] ${label}\\b`);
    const toggled = text.body.replace(box, (_, state) => `[${state === " " ? "x" : " "}] ${label}`);
    this.edit(login, text, toggled.replace(/\r?\n/g, "\r\n"));
  }

  /** Moves a branch, and returns what `git push` prints. */
  push(branch = "fix") {
    const [before, head] = [this.branches[branch], hash("sha1", `${++this.#lastId}`)];
    this.branches[branch] = head;
    this.announce("push", "owner", { ref: `refs/heads/${branch}`, after: head });
    if (this.pull?.branch === branch && !this.pull.fork) this.changePull({ head }, this.#ways.synchronized);
    const summary = before ? `  ${before.slice(0, 7)}..${head.slice(0, 7)}` : "* [new branch]    ";
    return `To ${this.url}.git\n ${summary}  ${branch} -> ${branch}\n`;
  }

  /** `fork` is the login of the fork's owner. */
  openPull(login: string, { branch = "fix", fork = undefined } = {}) {
    const head = fork ? hash("sha1", fork) : this.branches[branch];
    this.pull = { branch, fork, head, state: "open", mergeable: true };
    return this.write(login, "A change.");
  }

  changePull(change: object, action?: string) {
    Object.assign(this.pull, change);
    if (!action) return;
    this.texts[0].updated_at = this.time();
    this.announce("pull_request", "owner", { action, pull_request: this.pullRequest() });
  }

  merge() {
    this.changePull({ state: "closed", merged_at: this.time() }, "closed");
  }

  /** `state` is `running`, `passed`, `failed` or `cancelled`. With a `log`, it is a job of the forge's own CI. */
  check(name: string, state: string, { head = this.pull?.head ?? this.branches.fix, ...more } = {}) {
    const check = { id: ++this.#lastId, name, state, head, ...more };
    this.checks = [...this.checks.filter((each) => each.name !== name || each.head !== head), check];
    this.#ways.announceCheck(check);
  }

  /** `verdict` is `comment`, `approve`, `reject` or `draft`. Each comment is `{ path, line, body }`. */
  review(login: string, { verdict = "comment", body = "", comments = [] } = {}) {
    const inline = comments.map((each) => ({ ...this.#text(login, each.body), ...each }));
    const review = { id: this.reviews.length + 1001, verdict, text: this.#text(login, body), comments: inline };
    this.reviews.push(review);
    if (verdict === "draft") return;
    this.texts[0].updated_at = this.time();
    this.#ways.announceReview(review);
  }

  announce(event: string, sender: string, payload: object, pusher = sender) {
    const repository = { full_name: `owner/${this.name}`, ...this.#ways.rightsInDelivery(pusher) };
    this.outbox.push({ event, body: JSON.stringify({ ...payload, repository, sender: this.user(sender) }) });
  }

  /** Sends deliveries, by default the whole outbox, and returns their statuses. */
  async deliver(deliveries = this.outbox.splice(0)) {
    const statuses = [];
    for (const { event, body } of this.options.reaches ? deliveries : []) {
      const { url, secret } = this.hooks.at(-1).config;
      if (new URL(url).hostname !== "127.0.0.1") continue;
      // A kept connection would be dead after a restart.
      const headers = { ...signedHeaders(event, body, secret), ...this.#ways.headersOf(event), connection: "close" };
      const response = await fetch(url, { method: "POST", body, headers });
      await response.text();
      statuses.push(response.status);
    }
    return statuses;
  }

  time() {
    return new Date(this.options.now()).toISOString().replace(/\.\d+/, "");
  }

  user(login: string) {
    const id = login === "gitea-actions" ? -2 : Number.parseInt(hash("sha1", login).slice(0, 6), 16);
    return { login, id, ...(this.options.dialect === "github" && { type: login.endsWith("[bot]") ? "Bot" : "User" }) };
  }

  mayPush(login: string) {
    return WRITERS.includes(login) || login === "hidden-writer";
  }

  pullRequest() {
    const { branch, fork, head, ...state } = this.pull;
    const repo = (id, login) => ({ id, owner: this.user(login) });
    const sides = {
      base: { repo: repo(1, "owner") },
      head: { ref: branch, sha: head, repo: fork ? repo(2, fork) : repo(1, "owner") },
    };
    const { pull_request, ...description } = this.texts[0];
    return { ...description, merged_at: null, draft: false, ...state, ...sides };
  }

  #text(login: string, body: string) {
    const id = ++this.#lastId;
    const times = { created_at: this.time(), updated_at: this.time() };
    return {
      id,
      node_id: `node-${id}`,
      user: this.user(login),
      body,
      html_url: `${this.subjectUrl}#issuecomment-${id}`,
      ...times,
    };
  }

  #announceText(text, sender: string, action: string, changes?: object) {
    const [issue] = this.texts;
    if (text !== issue) this.announce("issue_comment", sender, { action, changes, issue, comment: text });
    else if (this.pull)
      this.announce("pull_request", sender, { action, changes, pull_request: this.pullRequest() }, text.user.login);
    else this.announce("issues", sender, { action, changes, issue }, text.user.login);
  }

  async #serve(request, response) {
    const { pathname, search, searchParams: query } = new URL(request.url, "http://forge");
    const [, api = "", name, rest] = /^(\/api(?:\/v[13])?)?(?:\/repos\/owner\/([\w-]+)|\/repositories\/1)?(.*)$/.exec(
      pathname,
    );
    const isOurs = name === undefined || name === this.name || this.options.anyName;
    const line = `${request.method} ${isOurs ? rest : pathname}`;
    const body = JSON.parse((await readText(request)) || "null");
    this.requests.push(line);

    const failure = request.headers.authorization === `Bearer ${TOKEN}` ? this.fail(line) : { status: 401 };
    const moved = name === "demo" && !isOurs && this.#ways.redirect(request.method, api, rest + search);
    const given =
      moved ||
      (failure && !failure.late ? 0 : (this.#ways.answer(line, query, body) ?? this.#answer(line, query, body, name)));
    const answer =
      failure ?? (typeof given === "number" ? { status: given } : given.status ? given : { status: 200, body: given });
    const text = answer.text ?? JSON.stringify("body" in answer ? answer.body : { message: "No." });
    const headers = { date: new Date(this.options.now()).toUTCString(), ...answer.headers };
    const { status } = this.#ways.finish(request, { status: answer.status, headers, text });
    if (status !== 304) this.counted.push(line);
    response.writeHead(status, headers).end(status === 304 || status === 204 ? undefined : text);
  }

  /** What the three have in common. */
  #answer(line: string, query: URLSearchParams, body, name) {
    const { account, admin, readsUser, anyName } = this.options;
    const page = (items) => this.#ways.page(items, query);
    const since = (texts) => page(texts.filter(({ updated_at }) => updated_at >= (query.get("since") ?? "")));
    const hook = this.hooks.find(({ id }) => line.endsWith(` /hooks/${id}`));
    if (hook && line.startsWith("PATCH")) return Object.assign(hook, body);
    if (line.startsWith("DELETE /hooks/")) {
      this.hooks = this.hooks.filter((each) => each !== hook);
      return 204;
    }
    const isOpen = this.texts.length > 0 && this.pull?.state !== "closed";
    switch (line) {
      case "GET /user":
        return readsUser ? this.user(account) : 403;
      case "GET ":
        return { name: anyName ? name : this.name, owner: this.user("owner") };
      case "GET /hooks":
        return admin ? page(this.hooks) : 403;
      case "GET /issues":
        return since(query.get("state") === "open" && !isOpen ? [] : this.texts.slice(0, 1));
      case "GET /issues/comments":
        return since(this.texts.slice(1));
      case "GET /issues/1":
        return this.texts[0] ?? 404;
      case "GET /pulls/1":
        return this.pull ? this.pullRequest() : 404;
      case "POST /issues/1/comments":
        return Object.assign(this.write(account, body.body), { posted: true });
      default:
        return 404;
    }
  }
}

export function signedHeaders(event: string, body: string, secret: string) {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  return { "content-type": "application/json", "x-github-event": event, "x-hub-signature-256": signature };
}
