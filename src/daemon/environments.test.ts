import { expect, test } from "vitest";
import { Environments } from "./environments.ts";

test("a token reaches only the git of the project that it was lent for", () => {
  const environments = new Environments();
  environments.note("/a", { GIT_SSH_COMMAND: "ssh -i work", A_TOKEN: "secret", GIT_INDEX_FILE: "/a/other" });
  const lent = (env: NodeJS.ProcessEnv) => [env.GIT_SSH_COMMAND === "ssh -i work", env.A_TOKEN];
  expect(lent(environments.forGit("/a"))).toEqual([true, "secret"]);
  expect(environments.forGit("/a").GIT_INDEX_FILE).toBeUndefined();
  expect(lent(environments.for("/a"))).toEqual([false, undefined]);
  expect(lent(environments.forGit("/b"))).toEqual([true, undefined]);
  environments.note("/b", {});
  expect(lent(environments.forGit("/b"))).toEqual([false, undefined]);
});
