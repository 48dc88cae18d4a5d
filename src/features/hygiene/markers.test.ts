import { expect, test } from "vitest";
import { said, watch } from "../../../test/support/hygiene.ts";
import { Repo, repoWithRemote, scratchFolder } from "../../../test/support/repo.ts";
import { ConfigFormat } from "../../config/parse.ts";
import { todoSettings } from "./settings.ts";

const RULE = "open_todos";
const DECOYS = {
  ".gitignore": "ignored\n",
  ignored: "TODO\n",
  binary: "\0TODO\n",
  "words.ts": "TODOS MY_TODO XXXL HACKER todo\n",
};

test.each([
  ["a repository", () => repoWithRemote()],
  ["a folder without git", () => new Repo(scratchFolder()).write({ "package.json": "{}" })],
])("counts whole words in the files of %s that git does not ignore", async (_, make) => {
  const repo = make().write(DECOYS);
  const timeline = watch(repo);
  expect(await said(timeline, RULE)).toEqual([]);
  repo.write({ "README.md": "\ufeffTODO(me): FIXME\r\n", "new\nfile": "# HACK\nXXX" });
  expect(await said(timeline, RULE)).toEqual(["4 TODO, FIXME, HACK or XXX markers in 2 files."]);
});

test("is off until it is enabled, and waits for todos.threshold", async () => {
  const repo = repoWithRemote().write({ a: "TODO\n" });
  const [off, on] = [{}, { rules: { [RULE]: { enabled: true } }, todos: { threshold: 2 } }].map((config) =>
    watch(repo, { config }),
  );
  await Promise.all([off.advance(), on.advance()]);
  expect([off.told, on.told]).toEqual([[], []]);
  repo.write({ b: "TODO\n" });
  await on.advance("30m");
  expect(on.told).toMatchObject([{ rule: RULE, how: "notify" }]);
});

test("todos.patterns replaces the markers", async () => {
  const timeline = watch(repoWithRemote().write({ a: "TODO BUG12 NOTE\n" }), {
    config: { todos: { patterns: ["BUG[0-9]+", "NOTE"] } },
  });
  expect(await said(timeline, RULE)).toEqual(["2 BUG[0-9]+ or NOTE markers in 1 file."]);
});

const configWith = (pattern: string) =>
  new ConfigFormat([todoSettings]).parse(`[todos]\nthreshold = 1\npatterns = ["TODO", '${pattern}']`, "config.toml");

test.each([
  "TODO(",
  "(?:BUG)",
  "*BUG",
  "BUG\\b+",
  "BUG{1",
  "BUG{3,1}",
  "[z-a]",
  "[]",
  "[[:digits:]]",
  "[[:digit:]",
  "BUG\\",
  "BUG\\d+",
])("the pattern %s is an error in the config file", (pattern) =>
  expect(() => configWith(pattern)).toThrow(`config.toml:3: todos.patterns.1: "${pattern}" is not an extended`),
);

test.each(["BUG[[:digit:]]{1,3}", "(BUG|NOTE)\\-?[0-9]+", "[]B\\]UG1", "\\<BUG1\\>", "BUG1|\\(\\?}]", "BUG[^]a-]"])(
  "the pattern %s is accepted, and git reads it",
  async (pattern) => {
    const timeline = watch(repoWithRemote().write({ a: "BUG1\n" }), { config: configWith(pattern) });
    expect(await said(timeline, RULE)).toEqual([expect.stringMatching(/^1 .* marker in 1 file/)]);
  },
);
