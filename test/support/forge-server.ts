import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

type Dialect = "gitea" | "forgejo" | "github";

export interface ForgeOptions {
  dialect?: Dialect;
  /** The token's login. */
  account?: string;
  /** Whether the token is a repository admin's. */
  admin?: boolean;
  /** Makes the owner an organisation, whose people get their rights from teams. */
  organisation?: boolean;
  now?: () => number;
}

export const TOKEN = "token-for-tests";

const WRITERS = ["owner", "writer", "bot", "other-bot"];
const TEAMS = [
  { id: 1, permission: "none", units_map: { "repo.code": "write" }, members: ["bot", "writer"] },
  { id: 2, permission: "none", units_map: { "repo.code": "write" }, members: ["hidden-writer"] },
  { id: 3, permission: "none", units_map: { "repo.code": "read", "repo.issues": "write" }, members: ["triager"] },
];

/** A stand-in for one repository, `owner/demo`, that answers and delivers as the forges do, quirks included. */
export class FakeForge {
  /** Issue 1's description, then its comments. */
  texts = [];
  hooks = [];
  /** Deliveries that have not been sent yet. Tests may reorder, repeat or drop them. */
  outbox = [];
  requests: string[] = [];
  /** Gives a status to answer a request with instead. With `late`, the request takes effect first. */
  fail: (request: string) => { status: number; late?: boolean; headers?: object } | undefined = () => undefined;
  readonly options;
  readonly #server = createServer((request, response) => this.#serve(request, response));

  constructor(options: ForgeOptions = {}) {
    this.options = { dialect: "gitea", account: "bot", admin: true, now: Date.now, ...options };
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/owner/demo`;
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

  /** The first text opens the issue, and later ones are comments. */
  write(login: string, body: string) {
    const id = (this.texts.at(-1)?.id ?? 0) + 1;
    const text = {
      ...(id === 1 && { number: 1, title: "A plan" }),
      id,
      node_id: `node-${id}`,
      user: this.#user(login),
      body,
      html_url: `${this.url}/issues/1${id === 1 ? "" : `#issuecomment-${id}`}`,
      created_at: this.#time(),
      updated_at: this.#time(),
    };
    Object.defineProperty(text, "versions", { value: [{ editedAt: this.#time(), diff: body, editor: text.user }] });
    this.texts.push(text);
    this.#announce(text, login, id === 1 ? "opened" : "created");
    return text;
  }

  edit(login: string, text, body: string) {
    const changes = { body: { from: text.body } };
    Object.assign(text, { body, updated_at: this.#time() });
    text.versions.unshift({ editedAt: this.#time(), diff: body, editor: this.#user(login) });
    this.#announce(text, login, "edited", changes);
  }

  click(login: string, text, label: string) {
    const box = new RegExp(`\\[(.)\\] ${label}\\b`);
    const toggled = text.body.replace(box, (_, state) => `[${state === " " ? "x" : " "}] ${label}`);
    this.edit(login, text, toggled.replace(/\r?\n/g, "\r\n"));
  }

  /** Sends deliveries, by default the whole outbox, and returns their statuses. */
  async deliver(deliveries = this.outbox.splice(0)) {
    const statuses = [];
    for (const { event, body } of deliveries) {
      const { url, secret } = this.hooks.at(-1).config;
      // A kept connection would be dead after a restart.
      const headers = { ...signedHeaders(event, body, secret), connection: "close" };
      const response = await fetch(url, { method: "POST", body, headers });
      await response.text();
      statuses.push(response.status);
    }
    return statuses;
  }

  #time() {
    return new Date(this.options.now()).toISOString().replace(/\.\d+/, "");
  }

  #user(login: string) {
    return { login, id: login === "gitea-actions" ? -2 : 5, type: login.endsWith("[bot]") ? "Bot" : "User" };
  }

  #mayPush(login: string) {
    return WRITERS.includes(login) || login === "hidden-writer";
  }

  #announce(text, sender: string, action: string, changes?: object) {
    const isComment = text.id !== 1;
    const permissions = { push: this.#mayPush(isComment ? sender : text.user.login) };
    const repository = { full_name: "owner/demo", ...(this.options.dialect !== "github" && { permissions }) };
    const payload = { action, changes, repository, sender: this.#user(sender), issue: this.texts[0] };
    const body = JSON.stringify(isComment ? { ...payload, comment: text } : payload);
    this.outbox.push({ event: isComment ? "issue_comment" : "issues", body });
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, "http://forge");
    const line = `${request.method} ${pathname.replace(/^\/api(\/v[13])?(\/repos\/owner\/demo)?/, "")}`;
    const body = ["POST", "PATCH"].includes(request.method) ? await json(request) : undefined;
    this.requests.push(line);
    const failure = request.headers.authorization === `Bearer ${TOKEN}` ? this.fail(line) : { status: 401 };
    const answer = failure && !failure.late ? undefined : this.#answer(line, searchParams, body);
    const status = failure?.status ?? (typeof answer === "number" ? answer : 200);
    response.writeHead(status, failure?.headers).end(JSON.stringify(status === 200 ? answer : { message: "No." }));
  }

  #answer(line: string, query: URLSearchParams, body) {
    const { dialect, account, admin, organisation } = this.options;
    const paged = (items) => (query.get("page") === "1" ? items : []);
    const since = (texts) => paged(texts.filter(({ updated_at }) => updated_at >= query.get("since")));
    const [, login] = /^GET \/collaborators\/(.+)\/permission$/.exec(line) ?? [];
    if (login) {
      if (!admin && dialect !== "github") return 403;
      return { permission: this.#mayPush(login) && !organisation ? "write" : "read" };
    }
    const team = TEAMS.find(({ id }) => line === `GET /teams/${id}/members`);
    if (team) return admin || team.members.includes(account) ? paged(team.members.map(this.#user)) : 403;
    const patched = this.hooks.find(({ id }) => line === `PATCH /hooks/${id}`);
    if (patched) return Object.assign(patched, body);
    if (line.startsWith("DELETE /hooks/")) {
      this.hooks = this.hooks.filter(({ id }) => line !== `DELETE /hooks/${id}`);
      return 204;
    }

    switch (line) {
      case "GET /forgejo/v1/version":
        return dialect === "forgejo" ? { version: "11" } : 404;
      case "GET /version":
        return dialect === "github" ? 404 : { version: "1.25" };
      case "GET /meta":
        return { installed_version: "3.18" };
      case "GET /user":
        return this.#user(account);
      case "GET ":
        return { name: "demo", owner: this.#user("owner") };
      case "GET /teams":
        return organisation ? TEAMS : 405;
      case "GET /assignees":
        return (organisation ? TEAMS.flatMap(({ members }) => members) : WRITERS).map(this.#user);
      case "GET /hooks":
        return admin ? paged(this.hooks) : 403;
      case "POST /hooks": {
        if (!admin) return 403;
        if (dialect === "github" && this.hooks.some(({ config }) => config.url === body.config.url)) return 422;
        const family = ["issue_comment", "pull_request_comment", "pull_request_review"];
        const events = dialect === "github" ? body.events : [...body.events, ...family];
        this.hooks.push({ ...body, events, id: this.requests.length });
        return this.hooks.at(-1);
      }
      case "GET /issues":
        return since(this.texts.slice(0, 1));
      case "GET /issues/comments":
        return since(this.texts.slice(1));
      case "GET /issues/1":
        return this.texts[0] ?? 404;
      case "GET /issues/1/comments":
        return this.texts.slice(1);
      case "POST /issues/1/comments":
        return Object.assign(this.write(account, body.body), { posted: true });
      case "POST /graphql": {
        const { versions } = this.texts.find(({ node_id }) => node_id === body.variables.id);
        return { data: { node: { userContentEdits: { nodes: versions.length > 1 ? versions : [] } } } };
      }
      default:
        return 404;
    }
  }
}

export function signedHeaders(event: string, body: string, secret: string) {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  return { "content-type": "application/json", "x-github-event": event, "x-hub-signature-256": signature };
}
