import { describe, expect, test } from "vitest";
import { toolCallOf } from "../../../core/tool-call.ts";
import { opensPullRequest, pushedIn, pushesIn } from "./pushes.ts";
import { readRemote, repositoryAt } from "./remotes.ts";

const call = (command) => toolCallOf({ tool: "Bash", command }, "/app");

test.each([
  ["git push", { folder: "/app", refspecs: [] }],
  [
    "git add . && git commit -m 'push it' && git push -u origin HEAD 2>&1 | tail -3",
    { remote: "origin", refspecs: ["HEAD"] },
  ],
  [
    "git -c a=b -C ../lib push -o ci.skip --force-with-lease up a:b",
    { folder: "/app/../lib", remote: "up", refspecs: ["a:b"] },
  ],
  ["(cd sub; timeout 60 git push)", { folder: "/app/sub" }],
])("%s pushes", (line, push) => expect(pushesIn(call(line))).toMatchObject([push]));

test.each([
  "git push -n",
  "git push origin --delete a",
  "git push --tags",
  "git stash push",
  "echo git push",
  "git log --grep push",
])("%s pushes no branch", (line) => expect(pushesIn(call(line))).toEqual([]));

test.each([
  ["gh pr create --fill", true],
  ["gh -R a/b pr create", true],
  ["tea pulls create --title x", true],
  ["curl -X POST -d @pr.json https://forge.test/api/v1/repos/a/b/pulls", true],
  ["gh api repos/a/b/pulls -f title=x", true],
  ["gh api repos/a/b/pulls", false],
  ["gh pr view 7", false],
  ["gh issue create", false],
])("%s opens a pull request: %s", (line, opens) => expect(opensPullRequest(call(line))).toBe(opens));

describe("git's output", () => {
  const TO = "To forge.test:a/b.git\n";

  test.each([
    [`${TO} * [new branch]      HEAD -> feat/x\nbranch 'feat/x' set up to track 'origin/feat/x'.`, ["feat/x"]],
    [`remote: Processed 1 references in total        \r\n${TO}   9c03ff2..c30c886  a -> b\r\n`, ["b"]],
    [`${TO} + 9c03ff2...c30c886 a -> a (forced update)\n * [new tag]         v1 -> v1`, ["a"]],
    [`${TO}*\tHEAD:refs/heads/a\t[new branch]\n \trefs/heads/b:refs/heads/b\t9c03ff2..c30c886\nDone`, ["a", "b"]],
    [`From forge.test:a/b\n   1111111..2222222  main -> origin/main\n${TO}   9c03ff2..c30c886  a -> a`, ["a"]],
    [`${TO} ! [rejected]        a -> a (fetch first)\nerror: failed to push some refs`, []],
    [`${TO} - [deleted]         a`, []],
    ["Everything up-to-date", undefined],
    ["   9c03ff2..c30c886  a -> a", undefined],
  ])("%j", (output, branches) => expect(pushedIn(output)?.map(({ branch }) => branch)).toEqual(branches));
});

test.each([
  ["https://me:secret@forge.test/git/A/b.git/", true],
  ["git@forge.test:a/b.git", true],
  ["ssh://git@ssh.forge.test:443/a/b", true],
  ["forge.test-work:a/b", true],
  ["git@forge.test:a/old.git", true],
  ["git@other.test:a/b.git", false],
  ["https://forge.test:3000/a/b", false],
  ["git@forge.test:fork/b.git", false],
])("the remote %s is the repository: %s", (url, is) => {
  const repository = { site: "https://forge.test/git", owner: "a", name: "b", key: "forge.test/git/a/old" };
  expect(repositoryAt([repository], readRemote(url))).toBe(is ? repository : undefined);
});

test.each(["/srv/a/b.git", "../b", "file:///srv/a/b"])("%s is on no forge", (url) =>
  expect(readRemote(url)).toBeUndefined(),
);
