import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Client } from "../../src/client/index.ts";
import { HOSTS } from "./support/index.ts";
import { setUp } from "./support/scenario.ts";

/** The last try waits until its parent has gone, so that only the host's variables can give it away. */
const SCRIPT = `tactful answer q1 Yes, drop it 2>>refusals
env -i PATH="$PATH" HOME="$HOME" TACTFUL_HOME="$TACTFUL_HOME" tactful answer q1 Yes, drop it 2>>refusals
sh -c 'p=$$; (while kill -0 $p 2>/dev/null; do sleep 0.1; done; tactful answer q1 Yes 2>>refusals; touch tried) &'
until test -e tried; do sleep 0.1; done
tactful emit ping
`;

const SEEN =
  'export default { on: "ping", check: ({ event }) => ({ text: event.origin + " " + event.conversation }) };';

test.each(HOSTS)("%s does not pass for the person in its shell", async (host) => {
  const { lab, model, agent } = await setUp(host, { "seen.mjs": SEEN });
  const client = new Client({ env: lab.env });
  const report = { host: "other", session: "asker", cwd: lab.project, signal: { type: "prompt", text: "Go." } };
  const question = { conversation: "other:asker", name: "ask", input: { question: "Drop the table?" } };
  (await client.post("/agents/report", JSON.stringify({ report }))).resume();
  (await client.post("/agents/call", JSON.stringify(question))).resume();

  lab.write("try.sh", SCRIPT);
  model.when("try it", agent.shell("sh try.sh"), "Tried.");
  // Only Codex's terminal runs its commands in the shared server.
  if (host === "codex") await (await agent.open()).type("try it");
  else await agent.run("try it");

  const inbox = async () => (await client.call("inbox", {})).map(({ text }) => text);
  await expect.poll(inbox).toContainEqual(expect.stringMatching(`^agent ${host}:`));
  const refusals = join(lab.project, "refusals");
  expect(existsSync(refusals) && readFileSync(refusals, "utf8").match(/Ask the user/g)).toHaveLength(3);
  expect(await inbox()).toContainEqual(expect.stringContaining("Drop the table?"));
  await lab.tactful("answer", "q1", "No");
});
