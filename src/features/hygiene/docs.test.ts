import { expect, test } from "vitest";
import { said, teammatePushes, watch } from "../../../test/support/hygiene.ts";
import { repoWithRemote } from "../../../test/support/repo.ts";

const RULE = "docs_stale";
const lines = (count: number) => "line\n".repeat(count);

function branch(files: Record<string, string>) {
  const repo = repoWithRemote();
  repo.git("switch", "-c", "topic");
  repo.commit(files);
  return repo;
}

test("is off until it is enabled, and ignores docs that others changed", async () => {
  const repo = branch({ "src/a.ts": lines(100) });
  teammatePushes(repo, { "docs/theirs.md": "1" });
  repo.git("fetch");
  const timeline = watch(repo);
  await timeline.advance();
  expect(timeline.inbox().map(({ rule }) => rule)).not.toContain(RULE);
  expect(await said(timeline, RULE)).toEqual(["topic changes 100 lines in 1 source file, and no docs."]);
});

test.each([
  ["a small change", { "src/a.ts": lines(99) }],
  ["tests and data", { "src/a.test.ts": lines(200), "package-lock.json": lines(200) }],
  ["a change with docs", { "src/a.ts": lines(200), "doc/help.txt": "1" }],
  ["a change to docs.paths", { "src/a.ts": lines(200), "site/index.html": "1" }],
])("is quiet for %s", async (_, files) => {
  expect(await said(watch(branch(files), { config: { docs: { paths: ["site/"] } } }), RULE)).toEqual([]);
});

test("many small files are much source, and docs count before they are committed", async () => {
  const repo = branch(Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${n}.go`, "1\n"])));
  const timeline = watch(repo);
  expect(await said(timeline, RULE)).toHaveLength(1);
  repo.write({ "guide.md": "1" });
  expect(await said(timeline, RULE)).toEqual([]);
});
