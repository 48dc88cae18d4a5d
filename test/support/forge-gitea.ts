const TEAMS = [
  { id: 1, permission: "none", units_map: { "repo.code": "write" }, members: ["bot", "writer"] },
  { id: 2, permission: "none", units_map: { "repo.code": "write" }, members: ["hidden-writer"] },
  { id: 3, permission: "none", units_map: { "repo.code": "read", "repo.issues": "write" }, members: ["triager"] },
];
const STATES = { running: "pending", passed: "success", failed: "failure", cancelled: "failure" };
const VERDICTS = { comment: "COMMENT", approve: "APPROVED", reject: "REQUEST_CHANGES", draft: "PENDING" };
const REVIEW_EVENTS = { comment: "comment", approve: "approved", reject: "rejected" };

/** How Gitea 1.25 was seen to answer and deliver. */
export class GiteaWays {
  pulls = "pulls";
  synchronized = "synchronized";
  reviewEvents = ["pull_request_review"];
  /** The size of a page that is not asked for. */
  unpaged = Infinity;
  readonly forge;

  constructor(forge) {
    this.forge = forge;
  }

  headersOf(event: string): object {
    return { "x-gitea-event": event };
  }

  rightsInDelivery(login: string) {
    return { permissions: { push: this.forge.mayPush(login) } };
  }

  announceCheck({ head, name, state }) {
    this.forge.announce("status", "writer", { sha: head, context: name, state: STATES[state] });
  }

  /** It names neither the review nor its comments. */
  announceReview({ verdict, text }) {
    const payload = { action: "reviewed", pull_request: this.forge.pullRequest(), review: { content: text.body } };
    this.forge.announce(`pull_request_${REVIEW_EVENTS[verdict]}`, text.user.login, payload);
  }

  /** Also for a POST. */
  redirect(_method: string, api: string, rest: string) {
    return { status: 301, headers: { location: `${api}/repos/owner/${this.forge.name}${rest}` } };
  }

  /** No ETag. */
  finish(_request, answer) {
    return answer;
  }

  /** What is hidden is taken out after paging. */
  page(items, query: URLSearchParams, isShown = (_item) => true) {
    const size = query.has("page") ? Math.min(Number(query.get("limit") ?? 30), 50) : this.unpaged;
    const start = query.has("page") ? (Number(query.get("page")) - 1) * size : 0;
    return {
      status: 200,
      headers: { "x-total-count": items.length },
      body: items.slice(start, start + size).filter(isShown),
    };
  }

  answer(line: string, query: URLSearchParams, body) {
    const { forge } = this;
    const { account, admin, organisation } = forge.options;
    const within = (pattern: RegExp) => pattern.exec(line)?.[1];
    const login = within(/^GET \/collaborators\/(.+)\/permission$/);
    if (login)
      return admin || login === account
        ? { permission: forge.mayPush(login) && !organisation ? "write" : "read" }
        : 403;
    const team = TEAMS.find(({ id }) => line === `GET /teams/${id}/members`);
    if (team)
      return admin || team.members.includes(account)
        ? this.page(
            team.members.map((each) => forge.user(each)),
            query,
          )
        : 403;
    const branch = within(/^GET \/branches\/(.+)$/);
    if (branch) return forge.branches[branch] ? { commit: { id: forge.branches[branch] } } : 404;
    const head = within(/^GET \/commits\/(\w+)\/status$/);
    if (head) return this.#statuses(head, query);
    const review = forge.reviews.find(({ id }) => line === `GET /pulls/1/reviews/${id}/comments`);
    if (review)
      return review.comments.toReversed().map(({ line, ...each }) => ({
        ...each,
        position: line,
        original_position: 0,
        pull_request_review_id: review.id,
      }));
    const tested = forge.hooks.find(({ id }) => line === `POST /hooks/${id}/tests`);
    if (tested?.events.includes("push")) {
      forge.announce("push", account, { ref: "refs/heads/main" });
      forge.deliver(forge.outbox.splice(-1)).catch(() => {});
    }
    if (tested) return 204;

    switch (line) {
      case "GET /version":
        return { version: "1.25.5" };
      case "GET /teams":
        return organisation ? TEAMS : 405;
      case "GET /assignees":
        return (organisation ? TEAMS.flatMap(({ members }) => members) : forge.writers).map((each) => forge.user(each));
      case "GET /repos/issues/search":
        return forge.texts.slice(0, 1).filter(({ user }) => user.login === account);
      case "POST /hooks": {
        if (!admin) return 403;
        forge.hooks.push({ ...body, events: this.eventsFor(body.events), id: forge.requests.length });
        return forge.hooks.at(-1);
      }
      // It ignores paging.
      case "GET /issues/1/comments":
        return forge.texts.slice(1);
      case "GET /pulls":
        return this.page(forge.pull?.state === "open" ? [forge.pullRequest()] : [], query);
      case "GET /pulls/1/reviews": {
        const reviews = forge.reviews.map(({ id, verdict, text, comments }) => ({
          ...text,
          id,
          state: VERDICTS[verdict],
          comments_count: comments.length,
        }));
        return this.page(reviews, query, ({ state }) => state !== "PENDING");
      }
      case "GET /issues/1/timeline": {
        const entries = forge.reviews.flatMap(({ id, text, comments }) => [
          ...comments.map(() => ({ type: "code" })),
          { ...text, type: "review", review_id: id },
        ]);
        const { body: shown } = this.page(entries, query, ({ type }) => type !== "code");
        return { status: 200, headers: { "x-total-count": shown.length }, body: shown.length > 0 ? shown : null };
      }
      default:
        return this.actions(line);
    }
  }

  /** Each of `issues` and `pull_request` switches on its whole family. */
  eventsFor(asked: string[]) {
    const families = ["issue_comment", "pull_request_comment", "pull_request_sync", ...this.reviewEvents];
    return [...new Set([...asked.filter((event) => event !== "pull_request_review"), ...families])];
  }

  /** A job's address counts runs and jobs within the repository. The API goes by ids. */
  actions(line: string) {
    const jobs = this.forge.checks.filter(({ log }) => log);
    if (line === "GET /actions/runs")
      return { workflow_runs: [{ id: 77, html_url: `${this.forge.url}/actions/runs/1` }] };
    if (line === "GET /actions/runs/77/jobs")
      return {
        jobs: jobs.map(({ id }, index) => ({ id, html_url: `${this.forge.url}/actions/runs/1/jobs/${index}` })),
      };
    const job = jobs.find(({ id }) => line === `GET /actions/jobs/${id}/logs`);
    return job && { status: 200, text: job.log };
  }

  #statuses(sha: string, query: URLSearchParams) {
    const jobs = this.forge.checks.filter(({ log }) => log);
    const statuses = this.forge.checks
      .filter(({ head }) => head === sha)
      .map((check) => ({
        id: check.id,
        context: check.name,
        status: STATES[check.state],
        description: check.summary ?? "",
        target_url: check.log ? `/owner/${this.forge.name}/actions/runs/1/jobs/${jobs.indexOf(check)}` : "",
      }));
    const page = this.page(statuses, query);
    return { ...page, body: { sha, statuses: page.body.length > 0 ? page.body : null } };
  }
}

/** Where Forgejo's source differs. It has not been run. */
export class ForgejoWays extends GiteaWays {
  reviewEvents = ["pull_request_review_approved", "pull_request_review_rejected", "pull_request_review_comment"];
  unpaged = 30;

  headersOf(event: string) {
    return { ...super.headersOf(event), "x-forgejo-event": event };
  }

  /** It has no webhook for statuses, and no API for logs. */
  announceCheck() {}
  actions() {}

  eventsFor(asked: string[]) {
    return super.eventsFor(asked).filter((event) => event !== "status");
  }

  answer(line: string, query: URLSearchParams, body) {
    return line === "GET /forgejo/v1/version" ? { version: "11.0.1" } : super.answer(line, query, body);
  }
}
