import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { describe, expect, onTestFinished, test } from "vitest";
import { signedHeaders } from "../../../../test/support/forge-server.ts";
import { FORGES } from "../api/index.ts";
import { createReceiver, LARGEST_BODY } from "./receiver.ts";

const translate = (kind, event, payload) => FORGES[kind].translate({ "x-github-event": event }, payload)?.act;
const SECRET = "test-webhook-secret";

function recorded(name) {
  const file = new URL(`../../../../test/fixtures/forge/deliveries/${name}.json`, import.meta.url);
  const { headers, body } = JSON.parse(readFileSync(file, "utf8"));
  const { Host, "Content-Length": _, ...rest } = headers;
  return { headers: rest, body };
}

async function receiver({ kind = "gitea", secret = SECRET, store = async () => {} } = {}) {
  const acts = [];
  const server = createReceiver({
    repositories: () => [
      { kind, owner: "Owner", name: "demo", webhook: { secret } },
      { kind, owner: "acme", name: "app", webhook: { secret } },
      { kind, owner: "third", name: "party", webhook: { secret: "another" } },
    ],
    locate: async (repository) => repository,
    store: async (_repository, _event, act) => {
      await store();
      return String(acts.push(act));
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/any/path`;
  return { acts, url, send: async (init) => (await fetch(url, { method: "POST", ...init })).status };
}

const by = (login) => ({ login });

const GITEA = {
  "comment-created-mention": { type: "written", text: { kind: "comment" }, mayPush: true },
  "pr-opened": { type: "written", text: { id: "description", subject: "3" }, mayPush: true },
  "click-comment-of-bot": { type: "edited", actor: by("writer"), text: { author: by("bot") }, mayPush: true },
  "bot-edits-own-comment": { type: "edited", actor: by("bot") },
  "click-inline-review-comment": {
    before: "@bot inline\n\n- [ ] inline one\n- [ ] inline two",
    text: { id: "comment-6", subject: "3", body: "@bot inline\n\n- [x] inline one\n- [ ] inline two" },
  },
  "click-pr-description": { actor: by("writer"), text: { id: "description" }, mayPush: undefined },
  "issue-edited-from-empty": { type: "edited", before: "" },
  "issue-edited-by-outsider-opener": { type: "edited", mayPush: false },
  "org-issue-edited-by-triager": { actor: by("issuewriter"), mayPush: undefined },
  "org-comment-by-teamwriter": { mayPush: true },
  "org-comment-by-teamreader": { mayPush: false },
  "issue-title-edited": { type: "ignored", reason: "no body change" },
  "comment-attachment-added": { type: "ignored", reason: "no body change" },
  "comment-deleted": { type: "ignored" },
  "review-approved": { type: "reviewed", actor: by("owner"), subject: "3" },
  "inline-single-comment-in-browser": { type: "reviewed", actor: by("owner") },
};

describe.each(["gitea", "forgejo"])("%s", (kind) => {
  test.each(Object.entries(GITEA))("reads %s", async (name, expected) => {
    const { send, acts } = await receiver({ kind });
    const { headers, body } = recorded(name);
    // Forgejo sends Gitea's payloads and headers, and adds headers of its own.
    const own = kind === "forgejo" && { "X-Forgejo-Event": headers["X-Gitea-Event"] };
    expect(await send({ headers: { ...headers, ...own }, body })).toBe(202);
    expect(acts).toMatchObject([expected]);
  });
});

describe("GitHub's examples", () => {
  const all = createRequire(import.meta.url)("@octokit/webhooks-examples");
  const examples = (event, action) =>
    all.find(({ name }) => name === event).examples.filter((it) => it.action === action);

  test.each([
    ["issues", "opened", "description", /^description$/],
    ["pull_request", "opened", "description", /^description$/],
    ["issue_comment", "created", "comment", /^comment-\d+$/],
  ])("%s.%s is a new text", (event, action, kind, id) => {
    expect.hasAssertions();
    for (const payload of examples(event, action)) {
      const text = { kind, id: expect.stringMatching(id), body: expect.any(String) };
      expect(translate("github", event, payload)).toMatchObject({ type: "written", text, mayPush: undefined });
    }
  });

  test("a review and each of its comments name the review", () => {
    const [submitted] = examples("pull_request_review", "submitted");
    const [created] = examples("pull_request_review_comment", "created");
    const acts = [
      translate("github", "pull_request_review", submitted),
      translate("github", "pull_request_review_comment", created),
    ];
    const ids = [submitted.review.id, created.comment.pull_request_review_id];
    expect(acts).toMatchObject(ids.map((id) => ({ type: "reviewed", review: String(id) })));
  });

  test("an edit needs an earlier body, which may be empty", () => {
    const [inline] = examples("pull_request_review_comment", "edited");
    expect(translate("github", "pull_request_review_comment", inline)).toMatchObject({ type: "edited", before: "" });
    expect(translate("github", "issues", examples("issues", "edited")[0])).toMatchObject({ reason: "no body change" });
  });

  test("an edited review is the review's text, not the description", () => {
    const [submitted] = examples("pull_request_review", "submitted");
    const review = { ...submitted.review, body: "---\n- [x] go" };
    const edited = { ...submitted, action: "edited", review, changes: { body: { from: "---\n- [ ] go" } } };
    expect(translate("github", "pull_request_review", edited)).toMatchObject({
      text: { kind: "review", body: "\n---\n- [x] go" },
    });
  });

  test("checks, pushes and the end of a pull request are cues, and every other event and action is ignored", () => {
    const cues = new Set();
    for (const { name, examples } of all) {
      for (const payload of examples.filter(({ action }) => !/^(opened|created|submitted|edited)$/.test(action))) {
        const { type = "ignored" } = translate("github", name, payload) ?? {};
        if (type === "changed") cues.add(name === "pull_request" ? payload.action : name);
        else expect(type).toBe("ignored");
      }
    }
    expect([...cues].sort()).toEqual(["check_run", "closed", "push", "reopened", "status", "synchronize"]);
  });
});

describe("the receiver stores nothing of", () => {
  const { body, headers } = recorded("click-comment-of-bot");
  const signed = (text, secret = SECRET) => ({ body: text, headers: signedHeaders("issue_comment", text, secret) });

  test.each([
    ["a changed body", { headers, body: `${body} ` }, 401],
    ["a wrong secret", signed(body, "guess"), 401],
    ["an empty signature", { body, headers: { "x-hub-signature-256": "sha256=" } }, 401],
    ["broken JSON", signed("{"), 400],
    ["a form", { body, headers: { ...headers, "Content-Type": "application/x-www-form-urlencoded" } }, 415],
    ["a GET", { method: "GET" }, 405],
  ])("%s", async (_, init, status) => {
    const { send, acts } = await receiver();
    expect(await send(init)).toBe(status);
    expect(acts).toEqual([]);
  });

  test.each([
    ["another repository's secret", signed(body, "another")],
    ["an unknown repository", signed(body.replaceAll("owner/demo", "owner/else"))],
  ])("%s but a line for the log", async (_, init) => {
    const { send, acts } = await receiver();
    expect(await send(init)).toBe(404);
    expect(acts).toEqual([{ type: "ignored", reason: expect.stringContaining("has not been added") }]);
  });

  test("a repository whose secret is empty", async () => {
    expect(await (await receiver({ secret: "" })).send(signed(body, ""))).toBe(401);
  });

  test.each(["declared", "streamed"])("a %s body over the limit, and does not wait for its end", async (how) => {
    const { url } = await receiver();
    const length = how === "declared" && { "content-length": LARGEST_BODY + 1 };
    const outgoing = request(url, { method: "POST", headers: { ...headers, ...length } });
    outgoing.write(Buffer.alloc(length ? 1 : LARGEST_BODY + 1));
    const [response] = await once(outgoing, "response");
    outgoing.on("error", () => {}).destroy();
    expect(response.statusCode).toBe(413);
  });
});

test("a delivery that cannot be stored is not acknowledged", async () => {
  const { send } = await receiver({ store: () => Promise.reject(new Error("disk full")) });
  expect(await send(recorded("click-comment-of-bot"))).toBe(503);
});
