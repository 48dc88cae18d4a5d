import { createRequire } from "node:module";
import { afterEach, expect, test, vi } from "vitest";
import { connect, detectKind } from "./index.ts";

const examples = createRequire(import.meta.url)("@octokit/webhooks-examples");
const example = (event) => examples.find(({ name }) => name === event).examples[0];
const ROOT = "https://api.github.com/repos/a/b";

/** GitHub's API, answered in this process. */
function github(answers) {
  vi.stubGlobal("fetch", async (url) => Response.json(answers[url.href.replace(ROOT, "")]));
  return connect({ kind: "github", site: "https://github.com", owner: "a", name: "b", token: "t", proxy: {} });
}

afterEach(() => vi.unstubAllGlobals());

test("a pull request's conversation has every page of comments, its reviews and its inline comments, but no draft", async () => {
  const { issue, comment } = example("issue_comment");
  const { review } = example("pull_request_review");
  const inline = example("pull_request_review_comment").comment;
  const comments = Array.from({ length: 101 }, (_, id) => ({ ...comment, id }));
  const texts = await github({
    "/issues/1": { ...issue, pull_request: {} },
    "/issues/1/comments?per_page=100&page=1": comments.slice(0, 100),
    "/issues/1/comments?per_page=100&page=2": comments.slice(100),
    "/pulls/1/reviews?per_page=100&page=1": [review, { ...review, id: 2, state: "PENDING" }],
    "/pulls/1/comments?per_page=100&page=1": [inline],
  }).conversation("1");
  expect(texts.map(({ id }) => id).sort()).toEqual(
    ["description", ...comments.map(({ id }) => `comment-${id}`), `review-${review.id}`, `inline-${inline.id}`].sort(),
  );
});

test("a history that does not lead to the text names no editor", async () => {
  const nodes = [{ editedAt: "2026-01-05T09:00:00Z", diff: "other", editor: { login: "owner" } }];
  const forge = github({ "https://api.github.com/graphql": { data: { node: { userContentEdits: { nodes } } } } });
  expect(await forge.editsOf({ node: "n", body: "text" })).toBeUndefined();
});

function editsAfter(earlier, editor) {
  const editedAt = "2026-01-05T09:00:00Z";
  const nodes = [
    { editedAt, deletedAt: null, diff: "text", editor },
    { editedAt, deletedAt: null, diff: "earlier", editor: { login: "author" }, ...earlier },
  ];
  const forge = github({ "https://api.github.com/graphql": { data: { node: { userContentEdits: { nodes } } } } });
  return forge.editsOf({ node: "n", body: "text" });
}

test("a history with a deleted version names no editor", async () => {
  expect(await editsAfter({}, { login: "owner" })).toMatchObject([{ actor: { login: "owner" }, before: "earlier" }]);
  expect(await editsAfter({ deletedAt: "2026-01-05T09:01:00Z" }, { login: "owner" })).toBeUndefined();
});

test("an app in a history has the login that it has in deliveries", async () => {
  expect(await editsAfter({}, { login: "renovate", type: "Bot" })).toMatchObject([
    { actor: { login: "renovate[bot]", bot: true } },
  ]);
});

test.each([
  ["ghp_classic", "", true],
  ["ghp_classic", "repo:status, admin:repo_hook", true],
  ["ghp_classic", "gist, public_repo", false],
  ["gho_oauth", "repo", false],
  ["ghp_classic", undefined, false],
  ["github_pat_fine", "", false],
])("whether the token %s with the scopes %j is known not to comment: %s", async (token, scopes, known) => {
  const headers = scopes === undefined ? {} : { "x-oauth-scopes": scopes };
  vi.stubGlobal("fetch", async () => Response.json({ message: "Not Found" }, { status: 404, headers }));
  const forge = connect({ kind: "github", site: "https://github.com", owner: "a", name: "b", token, proxy: {} });
  expect(await forge.commentRefusal()).toEqual(known ? expect.stringContaining("public_repo") : undefined);
});

test("an enterprise under ghe.com has its API at api.<name>.ghe.com", async () => {
  const asked = [];
  vi.stubGlobal("fetch", async (url) => asked.push(url.href) && Response.json({ login: "me" }));
  const site = "https://acme.ghe.com";
  const api = connect({
    kind: await detectKind(site, { token: "t" }),
    site,
    owner: "a",
    name: "b",
    token: "t",
    proxy: {},
  });
  await api.account();
  await api.editsOf({ node: "n" });
  expect(asked).toEqual(["https://api.acme.ghe.com/user", "https://api.acme.ghe.com/graphql"]);
});

const FORK = { head_repository: { id: 1, owner: { login: "stranger" } } };

test.each([
  ["the same workflow, run anew", {}, "success", undefined, ["passed"]],
  ["the same workflow, which skipped the job", {}, "skipped", undefined, ["failed", "passed"]],
  ["another workflow", { workflow_id: 1 }, "success", undefined, ["failed", "passed"]],
  ["a fork's pull request of this commit", FORK, "failure", undefined, ["failed"]],
  ["the fork that is followed", { ...FORK, workflow_id: 1 }, "failure", { login: "Stranger" }, ["failed", "failed"]],
  ["a workflow that a comment started", { event: "issue_comment" }, "failure", undefined, ["failed"]],
  ["a workflow that another's end started", { event: "workflow_run" }, "failure", undefined, ["failed"]],
  ["a workflow that a status started", { event: "status" }, "failure", undefined, ["failed"]],
])("a failed check, and a later one of its name from %s", async (_, differences, conclusion, forkOwner, states) => {
  const [{ check_run }, { workflow_run }] = [example("check_run"), example("workflow_run")];
  const own = { ...workflow_run, event: "pull_request", head_repository: workflow_run.repository };
  const runOf = (id, conclusion) => ({ ...check_run, id, conclusion, check_suite: { id }, output: { title: `${id}` } });
  const checks = await github({
    "/commits/c/status?per_page=100&page=1": { statuses: [] },
    "/commits/c/check-runs?per_page=100&page=1": { check_runs: [runOf(1, "failure"), runOf(2, conclusion)] },
    "/actions/runs?head_sha=c&per_page=100&page=1": {
      workflow_runs: [
        { ...own, check_suite_id: 1 },
        { ...own, check_suite_id: 2, ...differences },
      ],
    },
  }).checksOn("c", forkOwner);
  expect(checks.map(({ state }) => state)).toEqual(states);
  if (states[0] === "failed") expect(checks[0].summary).toBe("1");
});

test.each([
  ["pull_request", "stranger"],
  ["push", undefined],
])("a check that a %s started names %s as its starter", async (event, login) => {
  const [{ check_run }, { workflow_run }] = [example("check_run"), example("workflow_run")];
  const run = { ...workflow_run, event, head_repository: workflow_run.repository, actor: { login: "stranger" } };
  const [check] = await github({
    "/commits/c/status?per_page=100&page=1": { statuses: [] },
    "/commits/c/check-runs?per_page=100&page=1": {
      check_runs: [{ ...check_run, conclusion: "failure", check_suite: { id: run.check_suite_id } }],
    },
    "/actions/runs?head_sha=c&per_page=100&page=1": { workflow_runs: [run] },
  }).checksOn("c");
  expect(check.startedBy?.login).toBe(login);
});
