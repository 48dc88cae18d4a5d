import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freePort } from "../support/free-port.ts";
import { startGitea } from "./support/gitea.ts";
import { Lab } from "./support/index.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
let owner: Awaited<ReturnType<typeof gitea.addUser>>;
let writer: typeof owner;
let bot: typeof owner;

beforeAll(async () => {
  gitea = await startGitea();
  [owner, writer] = [await gitea.addUser("owner"), await gitea.addUser("writer")];
  bot = await gitea.addUser("narrow", ["write:issue", "write:repository"]);
});

afterAll(() => gitea?.stop());

async function create(name: string, collaborator: string) {
  // A retry finds what its first try left.
  await owner.api("DELETE", `/repos/owner/${name}`).catch(() => {});
  await owner.api("POST", "/user/repos", { name, auto_init: true });
  await owner.api("PUT", `/repos/owner/${name}/collaborators/${collaborator}`, { permission: "write" });
  const lab = await Lab.create();
  // Only the waits are shortened.
  lab.config(
    `[forge]\nport = ${await freePort()}\npoll_interval = "2s"\nsettle = "1s"\ncommand = ["tail", "-n", "1"]\n`,
  );
  return lab;
}

test("on a stock Gitea, a failed check and a review reach the agent that pushed, and the merge tells the person", async () => {
  const lab = await create("app", "writer");
  const api = (user, method, path, body?) => user.api(method, `/repos/owner/app${path}`, body);
  await api(owner, "POST", "/contents/a.txt", { content: btoa("one\n"), new_branch: "fix" });
  await api(owner, "POST", "/pulls", { head: "fix", base: "main", title: "A fix" });
  const remote = `${gitea.url.replace("//", `//owner:${owner.token}@`)}/owner/app.git`;
  await lab.exec("sh", ["-c", 'rm -rf .git && git clone --quiet --branch fix "$0" .', remote]);

  // A stand-in. A lab's PATH has no other tea, and no gh.
  writeFileSync(join(lab.root, "bin/tea"), `#!/bin/sh\necho password=${owner.token}\n`, { mode: 0o755 });
  const shell = lab.terminal(["sh", "-c", "tactful forge add; cat"], lab.env, { columns: 300 });
  await shell.waitFor("May Tactful keep and use its token?");
  await shell.type("y");
  await shell.waitFor(/Added .*\/owner\/app .*did not arrive.*ALLOWED_HOST_LIST.*it is polled/s);
  expect(await lab.tactful("doctor").catch(String)).toContain("ALLOWED_HOST_LIST");

  const pi = lab.agent("pi");
  await pi.install();
  lab.model.when(
    "ship it",
    pi.shell("printf 'one\\ntwo\\nthree\\n' > a.txt && git commit -qam More && git push"),
    "Pushed.",
  );
  lab.model.when("check failed", "Looking at the check.");
  lab.model.when("was reviewed", "Looking at the review.");
  const terminal = await pi.open();
  await terminal.type("ship it");
  await terminal.waitFor("Pushed.");

  const head = (await lab.exec("git", ["rev-parse", "HEAD"])).trim();
  await api(writer, "POST", `/statuses/${head}`, {
    state: "failure",
    context: "ci/unit",
    description: "2 of 40 failed",
  });
  await terminal.waitFor("Looking at the check.");
  const comments = [1, 2, 3].map((line) => ({ path: "a.txt", new_position: line, body: `Remark ${line}` }));
  await api(writer, "POST", "/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Nearly.", comments });
  await terminal.waitFor("Looking at the review.");

  await expect.poll(() => api(owner, "POST", "/pulls/1/merge", { Do: "merge" }).catch(String)).toBe("");
  await expect.poll(() => lab.tactful("inbox")).toMatch(/owner\/app#1 was merged/);
  // Once the following has ended, a mention starts an agent of its own.
  await api(writer, "POST", "/issues/1/comments", { body: "@tactful thank you" });
  const fates = async () => (await lab.call("forge.log")).map(({ fate }) => fate);
  await expect.poll(fates).toEqual(["noted", "woke", "woke", "inbox", "answered"]);

  const heard = lab.model.turns.map(({ fresh }) => fresh);
  expect(heard.filter((text) => text.includes("You now follow the branch fix"))).toHaveLength(1);
  expect(heard.filter((text) => text.includes("Trigger:"))).toEqual([
    expect.stringMatching(/1 check failed on .*#1.*ci\/unit: 2 of 40 failed/s),
    expect.stringMatching(/Nearly.*a\.txt:1:\nRemark 1.*a\.txt:2:\nRemark 2.*a\.txt:3:\nRemark 3/s),
  ]);
});

test("a token that may not read its user works, also once the repository is renamed", async () => {
  await owner.api("DELETE", "/repos/owner/new").catch(() => {});
  const lab = await create("old", "narrow");
  const env = { ...lab.env, TACTFUL_FORGE_TOKEN: bot.token };
  const added = await lab.exec("tactful", ["forge", "add", `${gitea.url}/owner/old`, "--poll", "--json"], env);
  expect(JSON.parse(added)).toMatchObject({ account: "narrow", shared: false });

  await owner.api("PATCH", "/repos/owner/old", { name: "new" });
  await owner.api("POST", "/repos/owner/new/issues", { title: "Hello", body: "@narrow hello" });
  await expect
    .poll(() => owner.api("GET", "/repos/owner/new/issues/1/comments"))
    .toMatchObject([{ user: { login: "narrow" } }]);
  expect(await lab.call("forge.list")).toMatchObject([{ url: `${gitea.url}/owner/new` }]);
});
