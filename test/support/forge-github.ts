import { hash } from "node:crypto";

const HOURLY_LIMIT = 5000;
const STATES = { running: "pending", passed: "success", failed: "failure", cancelled: "error" };
const CONCLUSIONS = { running: null, passed: "success", failed: "failure", cancelled: "cancelled" };
const VERDICTS = { comment: "COMMENTED", approve: "APPROVED", reject: "CHANGES_REQUESTED", draft: "PENDING" };

/** How GitHub's docs say that it answers and delivers. It has not been run. */
export class GitHubWays {
  pulls = "pull";
  synchronized = "synchronize";
  readonly forge;
  #window = { endsAt: 0, used: 0 };

  constructor(forge) {
    this.forge = forge;
  }

  headersOf() {
    return {};
  }

  rightsInDelivery() {
    return {};
  }

  /** A check with a log or a report is a check run, and any other a commit status. */
  announceCheck(check) {
    if (isRun(check))
      this.forge.announce("check_run", "owner", { action: "completed", check_run: { head_sha: check.head } });
    else this.forge.announce("status", "owner", { sha: check.head, context: check.name, state: STATES[check.state] });
  }

  /** Each inline comment comes apart, and some before their review. */
  announceReview(review) {
    const { forge } = this;
    const [sender, pull_request] = [review.text.user.login, forge.pullRequest()];
    const [first, ...rest] = commentsOf(review);
    const sendComment = (comment) =>
      forge.announce("pull_request_review_comment", sender, { action: "created", pull_request, comment });
    if (first) sendComment(first);
    const spelled = {
      ...reviewOf(review),
      state: VERDICTS[review.verdict].toLowerCase(),
      body: review.text.body || null,
    };
    forge.announce("pull_request_review", sender, { action: "submitted", pull_request, review: spelled });
    for (const comment of rest) sendComment(comment);
  }

  redirect(method: string, api: string, rest: string) {
    return {
      status: method === "GET" ? 301 : 307,
      headers: { location: `${this.forge.origin}${api}/repositories/1${rest}` },
    };
  }

  /** A 304 does not count against the limit. */
  finish(request, answer) {
    const now = this.forge.options.now();
    if (now >= this.#window.endsAt) this.#window = { endsAt: now + 3_600_000, used: 0 };
    if (request.method === "GET" && answer.status === 200) answer.headers.etag = `W/"${hash("sha1", answer.text)}"`;
    const isSame = answer.headers.etag && answer.headers.etag === request.headers["if-none-match"];
    const isSpent = this.#window.used >= HOURLY_LIMIT;
    if (!isSame && !isSpent) this.#window.used++;
    answer.headers["x-ratelimit-remaining"] ??= HOURLY_LIMIT - this.#window.used;
    answer.headers["x-ratelimit-reset"] ??= Math.ceil(this.#window.endsAt / 1000);
    return { status: isSpent ? 403 : isSame ? 304 : answer.status };
  }

  page(items, query: URLSearchParams, field?: string) {
    const [size, page] = [Math.min(Number(query.get("per_page") ?? 30), 100), Number(query.get("page") ?? 1)];
    const headers = page * size < items.length ? { link: `<${this.forge.origin}/next>; rel="next"` } : {};
    const found = items.slice((page - 1) * size, page * size);
    return { status: 200, headers, body: field ? { total_count: items.length, [field]: found } : found };
  }

  answer(line: string, query: URLSearchParams, body) {
    const { forge } = this;
    const within = (pattern: RegExp) => pattern.exec(line)?.[1];
    const login = within(/^GET \/collaborators\/(.+)\/permission$/);
    if (login) return { permission: forge.mayPush(login) ? "write" : "read" };
    const branch = within(/^GET \/branches\/(.+)$/);
    if (branch) return forge.branches[branch] ? { commit: { sha: forge.branches[branch] } } : 404;
    const [, head, kind] = /^GET \/commits\/(\w+)\/(status|check-runs)$/.exec(line) ?? [];
    const checks = forge.checks.filter((check) => check.head === head && isRun(check) === (kind === "check-runs"));
    if (kind === "status") return this.page(checks.map(statusOf), query, "statuses");
    if (kind === "check-runs") return this.page(checks.map(runOf), query, "check_runs");
    const job = within(/^GET \/actions\/jobs\/(\d+)\/logs$/);
    if (job) return { status: 302, headers: { location: `${forge.options.logsAt ?? forge.origin}/logs/${job}` } };
    const log = forge.checks.find(({ id }) => line === `GET /logs/${id}`)?.log;
    if (log) return { status: 200, text: log };
    const pinged = forge.hooks.find(({ id }) => line === `POST /hooks/${id}/pings`);
    if (pinged) {
      if (!forge.options.reaches)
        pinged.last_response = { code: 502, status: "connection_error", message: "failed to connect to host" };
      forge.announce("ping", forge.options.account, { zen: "Hello." });
      forge.deliver(forge.outbox.splice(-1)).catch(() => {});
      return 204;
    }

    const shown = forge.reviews.filter(
      ({ verdict, text }) => verdict !== "draft" || text.user.login === forge.options.account,
    );
    switch (line) {
      case "GET /meta":
        return { installed_version: "3.18" };
      case "POST /hooks": {
        if (!forge.options.admin) return 404;
        if (forge.hooks.some(({ config }) => config.url === body.config.url)) return 422;
        forge.hooks.push({
          ...body,
          id: forge.requests.length,
          last_response: { code: null, status: "unused", message: null },
        });
        return forge.hooks.at(-1);
      }
      case "GET /issues/1/comments":
        return this.page(forge.texts.slice(1), query);
      case "GET /pulls": {
        const { state, fork = "owner", branch: name } = forge.pull ?? {};
        return this.page(
          state === "open" && query.get("head") === `${fork}:${name}` ? [forge.pullRequest()] : [],
          query,
        );
      }
      case "GET /pulls/1/reviews":
        return this.page(shown.map(reviewOf), query);
      case "GET /pulls/1/comments":
        return this.page(shown.flatMap(commentsOf), query);
      case "POST /graphql": {
        const { versions } = forge.texts.find(({ node_id }) => node_id === body.variables.id);
        return { data: { node: { userContentEdits: { nodes: versions.length > 1 ? versions : [] } } } };
      }
      default:
        return undefined;
    }
  }
}

const isRun = ({ log, report, state }) => Boolean(log || report || state === "cancelled");

const statusOf = ({ id, name, state, summary = null }) => ({
  id,
  context: name,
  state: STATES[state],
  description: summary,
  target_url: null,
});

const runOf = ({ id, name, state, summary = null, report = null, log }) => ({
  id,
  name,
  status: state === "running" ? "in_progress" : "completed",
  conclusion: CONCLUSIONS[state],
  app: { slug: log ? "github-actions" : "a-linter" },
  output: { title: summary, summary: report, text: null },
});

function reviewOf({ id, verdict, text: { created_at, updated_at, ...text } }) {
  return { ...text, id, state: VERDICTS[verdict], submitted_at: created_at };
}

/** `position` counts from the start of the diff, and is no line. */
function commentsOf({ id, comments }) {
  return comments.map((comment) => ({ ...comment, position: 1, pull_request_review_id: id }));
}
