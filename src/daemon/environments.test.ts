import { expect, test } from "vitest";
import { Environments } from "./environments.ts";

test("a token reaches only the git of the project that it was lent for", () => {
  const environments = new Environments();
  environments.note("/a", { GIT_SSH_COMMAND: "ssh -i work", A_TOKEN: "secret", GIT_INDEX_FILE: "/a/other" });
  const lent = (env: NodeJS.ProcessEnv) => [env.GIT_SSH_COMMAND === "ssh -i work", env.A_TOKEN];
  expect(lent(environments.forPerson("/a"))).toEqual([true, "secret"]);
  expect(environments.forPerson("/a").GIT_INDEX_FILE).toBeUndefined();
  expect(lent(environments.for("/a"))).toEqual([false, undefined]);
  expect(lent(environments.forPerson("/b"))).toEqual([true, undefined]);
  environments.note("/b", {});
  expect(lent(environments.forPerson("/b"))).toEqual([false, undefined]);
});
