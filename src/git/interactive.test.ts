import { readFileSync, renameSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emptyRepo, type Repo, repoWithRemote } from "../../test/support/repo.ts";
import { commitChanges, reviewChanges, type Terminal } from "./interactive.ts";
import { quietGit } from "./quiet.ts";

function person(repo: Repo, { answers = [] as string[], editor = "echo Message >", meanwhile = () => {} } = {}) {
  const screen: string[] = [];
  const terminal: Terminal = {
    say: (line) => void screen.push(line),
    async ask() {
      meanwhile();
      return answers.shift() ?? "";
    },
    async git(args, env) {
      const { code, stdout } = await repo.exec(["git", ...args], { env: { ...env, GIT_EDITOR: editor } });
      screen.push(stdout);
      return code;
    },
  };
  const run = quietGit(repo.exec);
  return { screen, commit: () => commitChanges(run, terminal), review: () => reviewChanges(run, terminal) };
}

const committed = (repo: Repo) => repo.git("show", "--name-only", "--format=").split("\n");
const status = (repo: Repo) => repo.git("status", "--porcelain");
const index = (repo: Repo) => readFileSync(repo.path(".git/index"));

describe("commit", () => {
  test("takes tracked changes, and no untracked file unless it is chosen", async () => {
    const repo = repoWithRemote();
    repo.commit({ gone: "1", "out/kept": "1" });
    repo.commit({ ".gitignore": "out/\n" });
    rmSync(repo.path("gone"));
    repo.write({ "README.md": "edit", "out/kept": "2", ".env": "secret" });
    expect(await person(repo).commit()).toBe(0);
    expect(committed(repo)).toEqual(["README.md", "gone", "out/kept"]);
    expect(status(repo)).toBe("?? .env");
  });

  test("adds the chosen files, by their exact names, and asks again after a bad answer", async () => {
    const repo = emptyRepo().write({ "*": "1", "a\u001b[2J": "2", b: "3", c: "4" });
    const { commit, screen } = person(repo, { answers: ["1 9", "1, 3-4"] });
    await commit();
    expect(committed(repo)).toEqual(["*", "b", "c"]);
    expect(status(repo)).toBe('?? "a\\033[2J"');
    expect(screen).toContain("Expected numbers from 1 to 4.");
    expect(screen.join("")).not.toContain("\u001b");
  });

  test("takes both ends of a move that `git add -N` announced", async () => {
    const repo = repoWithRemote();
    renameSync(repo.path("README.md"), repo.path("moved.md"));
    repo.git("add", "-N", "moved.md");
    await person(repo).commit();
    expect([repo.git("ls-tree", "--name-only", "HEAD"), status(repo)]).toEqual(["moved.md", ""]);
  });

  test('"all" means those that were shown', async () => {
    const repo = repoWithRemote().write(Object.fromEntries(Array.from({ length: 45 }, (_, n) => [`new/${n}`, "x"])));
    await person(repo, { answers: ["all"] }).commit();
    expect(committed(repo)).toHaveLength(40);
  });

  test.each([
    ["", "staged", "M README.md"],
    ["y", "later", ""],
  ])("with a part staged, the answer %j commits %j", async (answer, text, left) => {
    const repo = repoWithRemote().write({ "README.md": "staged" });
    repo.git("add", "README.md");
    repo.write({ "README.md": "later" });
    await person(repo, { answers: [answer] }).commit();
    expect([repo.git("show", "HEAD:README.md"), status(repo)]).toEqual([text, left]);
  });

  test.each([
    ["an empty message", "true"],
    ["an editor that fails", "false"],
  ])("leaves the index byte for byte after %s", async (_, editor) => {
    const repo = repoWithRemote().write({ staged: "1", untracked: "2", "README.md": "3" });
    repo.git("add", "staged");
    const before = index(repo);
    expect(await person(repo, { answers: ["y", "all"], editor }).commit()).toBe(1);
    expect(index(repo)).toEqual(before);
    expect(repo.git("rev-list", "--count", "HEAD")).toBe("1");
  });

  test.each([
    ["a tracked file", "README.md", "\n"],
    ["a new file with CRLF", "new file", "\r\n"],
    ["a file that git does not diff", "deps.lock", "\n"],
  ])("refuses conflict markers in %s", async (_, file, end) => {
    const repo = repoWithRemote();
    repo.commit({ ".gitattributes": "*.lock -diff\n" });
    repo.write({ [file]: ["<<<<<<<", "a", "=======", "b", ">>>>>>>", ""].join(end) });
    const before = index(repo);
    await expect(person(repo, { answers: ["all"] }).commit()).rejects.toThrow(`Conflict markers remain in ${file}.`);
    expect(index(repo)).toEqual(before);
  });

  test("takes an underlined heading, and the removal of markers", async () => {
    const repo = repoWithRemote();
    repo.commit({ "README.md": "<<<<<<< HEAD\n" });
    repo.write({ "README.md": "Heading\n=======\n" });
    expect(await person(repo).commit()).toBe(0);
  });

  test("refuses when HEAD moves while the person chooses", async () => {
    const repo = repoWithRemote().write({ new: "1" });
    const { commit } = person(repo, { answers: ["all"], meanwhile: () => void repo.commit() });
    await expect(commit()).rejects.toThrow("changed while you chose");
  });

  test("does not record a submodule that only lags behind", async () => {
    const repo = repoWithRemote();
    const library = repo.submodule("library");
    library.commit({ newer: "1" });
    await person(repo).commit();
    expect(committed(repo)).toEqual(["library"]);
    library.git("checkout", "HEAD~");
    repo.write({ "README.md": "edit" });
    await person(repo).commit();
    expect(committed(repo)).toEqual(["README.md"]);
  });
});

test("review shows edits and new files, and stages nothing", async () => {
  const repo = repoWithRemote().write({ "README.md": "edited\n", new: "fresh\n" });
  const before = index(repo);
  const { review, screen } = person(repo);
  await review();
  expect(screen.join("")).toMatch(/\+edited[\s\S]*\+fresh/);
  expect(index(repo)).toEqual(before);
});
