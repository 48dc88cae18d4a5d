import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { defineRule } from "../../src/core/rule.ts";
import { FEATURES } from "../../src/features/index.ts";
import { openStore } from "../../src/store/index.ts";
import { play } from "../support/timeline.ts";

/** Every feature at work on a conversation, with a store whose bytes can be searched. */
async function conversation() {
  const folder = mkdtempSync(join(tmpdir(), "tactful-private-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const quoting = defineRule({
    name: "quoting",
    on: "prompt.submitted",
    check: ({ event }) => ({ text: "Hm.", evidence: event.content.prompt }),
  });
  const store = openStore(join(folder, "tactful.db"));
  const timeline = await play({
    features: FEATURES,
    rules: [quoting],
    store,
    project: folder,
    open: false,
    config: { tick_interval: "1h" },
  });
  const agent = timeline.agent();
  await agent.prompt("Log in with the passphrase purple monkey dishwasher, and tell me what happens next.");
  await agent.tool("shell", { command: "login --token=sk-COMMAND", input: { token: "sk-INPUT" }, output: "sk-OUTPUT" });
  await agent.call("ask", { question: "May I reuse the ASKED account?" });
  await agent.call("note", { text: "Mind the NOTED account." });
  await agent.stop("It worked, and the session cookie is in the jar now.");
  const onDisk = (text: string) => readdirSync(folder).some((file) => readFileSync(join(folder, file)).includes(text));
  return { timeline, onDisk };
}

const EXCERPTS = ["ASKED", "NOTED"];

it("stores no prompt, reply, command or tool traffic", async () => {
  const { onDisk } = await conversation();
  const whole = [
    "with the passphrase purple monkey dishwasher, and tell me",
    "session cookie is in the jar",
    "sk-COMMAND",
    "sk-INPUT",
    "sk-OUTPUT",
  ];
  expect(whole.filter(onDisk)).toEqual([]);
  expect(EXCERPTS.filter(onDisk)).toEqual(EXCERPTS);
});

it("removes every excerpt from the disk on `forget`", async () => {
  const { timeline, onDisk } = await conversation();
  await timeline.engine.forget();
  expect([...EXCERPTS, "dishwasher", "passphrase"].filter(onDisk)).toEqual([]);
});

it("removes every excerpt from the disk after seven days", async () => {
  const { timeline, onDisk } = await conversation();
  await timeline.advance("6d23h");
  expect(EXCERPTS.filter(onDisk)).toEqual(EXCERPTS);
  await timeline.advance("3h");
  expect([...EXCERPTS, "dishwasher", "passphrase"].filter(onDisk)).toEqual([]);
});
