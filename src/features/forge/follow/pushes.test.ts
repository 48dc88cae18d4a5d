import { expect, test } from "vitest";
import { forgeScene } from "../../../../test/support/forge-scene.ts";
import { repoWithRemote } from "../../../../test/support/repo.ts";

test.each([
  ["git push -q -u origin HEAD", true, ["fix"]],
  ['git push origin "$(git branch --show-current)" >/dev/null 2>&1', true, ["fix"]],
  ["git push -q origin fix 2>/dev/null; true", false, []],
])("git is asked about a push that printed nothing: %s", async (command, wasTaken, branches) => {
  const repo = repoWithRemote();
  repo.git("checkout", "-b", "fix");
  if (wasTaken) repo.git("push", "-u", "origin", "fix");
  const { forge, timeline, log } = await forgeScene({ timeline: { project: repo.root } });
  repo.git("remote", "set-url", "origin", `git@127.0.0.1:owner/${forge.name}.git`);
  const live = timeline.agent();
  await live.prompt();
  await live.tool("Bash", { command, output: "" });
  expect((await log()).map(({ branch }) => branch)).toEqual(branches);
});
