import { utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emptyRepo, Repo, repoWithRemote } from "../../test/support/repo.ts";
import { createGit } from "./index.ts";

const EARLIER = Date.now() - 60_000;
const STORE = "f=$(mktemp .git/copy.XXXXXX); cat > $f";
const FILTERS = {
  "stores a pointer": `${STORE}; echo "oid sha1:$(node -p 'crypto.hash("sha1", fs.readFileSync(0))' < $f)"`,
  "passes the text on": `${STORE}; cat $f`,
};

function filtered(clean: string, at: number | undefined = EARLIER, repo = emptyRepo()) {
  repo.git("config", "filter.my.store.clean", clean);
  repo.git("config", "filter.my.store.required", "true");
  const files = ["touched", "deep/same size", "grown", "left"].map((name) => [`${name}.bin`, `${name} 1`]);
  repo.commit({ ".gitattributes": "*.bin filter=my.store", ...Object.fromEntries(files) }, { at });
  return repo;
}

const touch = (repo: Repo, file: string) => utimesSync(repo.path(file), new Date(), new Date(Date.now() + 1000));
const changed = async (repo: Repo) => (await createGit(repo.exec).status())?.changes.map(({ path }) => path);

describe.each(Object.entries(FILTERS))("with a filter that %s", (_, clean) => {
  test.each([EARLIER, Date.now() + 60_000])("the filter does not run, and results are right", async (at) => {
    const repo = filtered(clean, at);
    repo.git("update-index", "--split-index");
    touch(repo, "touched.bin");
    repo.write({ "deep/same size.bin": "deep/same size 2", "grown.bin": "grown 1 and more" });
    const before = Object.keys(repo.gitFolder());
    const edited = ["deep/same size.bin", "grown.bin"];
    expect(await changed(repo)).toEqual(edited);
    expect(await changed(new Repo(repo.path("deep")))).toEqual(edited);
    expect((await createGit(repo.exec).diff("HEAD")).map(({ path }) => path)).toEqual(edited);
    expect(Object.keys(repo.gitFolder())).toEqual(before);
  });
});

test("where only the filter could tell, an edit of the same size counts once the person's git has seen it", async () => {
  const repo = filtered("echo sealed; base64");
  repo.write({ "touched.bin": "touched 1", "left.bin": "left 2" }, EARLIER + 5000);
  utimesSync(repo.path(".git/index"), new Date(), new Date(EARLIER + 2000));
  expect(await changed(repo)).toEqual([]);
  repo.git("status");
  expect(await changed(repo)).toEqual(["left.bin"]);
});

test("runs neither a long-running filter nor a submodule's", async () => {
  const repo = repoWithRemote({ at: EARLIER });
  const inner = repo.submodule("inner");
  inner.commit({ ".gitattributes": "* filter=inner" });
  repo.git("commit", "-am", "Move on");
  repo.commit({ ".gitattributes": "*.md filter=outer" });
  repo.git("config", "filter.outer.process", `touch ${repo.path("ran")}`);
  inner.git("config", "filter.inner.clean", `touch ${repo.path("ran")}; cat`);
  for (const each of [repo, inner]) touch(each, "README.md");
  expect([await changed(repo), await changed(repo)]).toEqual([[], []]);
});

test("runs no diff program, whose results git would keep under a ref", async () => {
  const repo = emptyRepo();
  repo.commit({ ".gitattributes": "*.doc diff=text", "a.doc": "one" });
  repo.git("config", "diff.text.textconv", "cat");
  repo.git("config", "diff.text.cachetextconv", "true");
  const before = repo.gitFolder();
  const { run } = createGit(repo.write({ "a.doc": "two" }).exec);
  for (const args of [["log", "-p"], ["-C", ".", "show"], ["diff"], ["blame", "a.doc"]]) {
    expect((await run(args)).stdout).toMatch(/one|two/);
  }
  expect(repo.gitFolder()).toEqual(before);
});

test("a rule that stages a file still goes through the filter", async () => {
  const repo = filtered("tr a-z A-Z").write({ "new.bin": "secret" });
  await createGit(repo.exec).run(["add", "new.bin"]);
  expect(repo.git("show", ":new.bin")).toBe("SECRET");
});

test("a filter that was set up since the last status does not run either", async () => {
  const repo = filtered("cat");
  repo.git("config", "--remove-section", "filter.my.store");
  const git = createGit(repo.exec);
  await git.status();
  await repo.exec(["git", "config", "filter.my.store.clean", FILTERS["passes the text on"]]);
  touch(repo, "touched.bin");
  const before = Object.keys(repo.gitFolder());
  await git.run(["status"]);
  expect(Object.keys(repo.gitFolder())).toEqual(before);
});
