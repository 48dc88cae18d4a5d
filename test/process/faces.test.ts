import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const FOCUSED = { presence: { focused: true, stillFor: 0 } };

/** An editor's side of the protocol. */
async function openEditor(sandbox: Sandbox, id: string, profile = {}) {
  const client = sandbox.client();
  const opening = { id, kind: "editor", profile: { cwd: sandbox.project, env: sandbox.env, ...profile }, ...FOCUSED };
  const stream = await client.post("/v1/faces", JSON.stringify(opening));
  const messages = [];
  createInterface({ input: stream })
    .on("line", (line) => messages.push(JSON.parse(line)))
    .on("error", () => {});
  const editor = {
    close: () => void stream.destroy(),
    received: (type: string) => messages.filter((message) => message.type === type),
    view: () => editor.received("view").at(-1)?.view,
    post: async (route: string, body = {}) => json(await client.post(`/v1/faces/${id}/${route}`, JSON.stringify(body))),
    claim: async () => (await editor.post("claim")).result,
    offered: (offered: boolean) => expect.poll(() => editor.view()?.offered).toBe(offered),
  };
  onTestFinished(editor.close);
  await expect.poll(editor.view).toBeDefined();
  return editor;
}

function withRule(fields = "") {
  const sandbox = new Sandbox();
  sandbox.rule("ci.md", `---\non: ci.failed\n${fields}\n---\nThe build failed.`);
  return { sandbox, fire: () => sandbox.client().call("emit", { kind: "ci.failed" }) };
}

describe("an interruption", () => {
  it("is offered to the editor used last, and can be claimed once", async () => {
    const { sandbox, fire } = withRule();
    const first = await openEditor(sandbox, "first");
    const second = await openEditor(sandbox, "second");
    await fire();
    await second.offered(true);
    expect(first.view()).toMatchObject({ offered: false, inbox: [{ rule: "ci" }] });
    expect(await first.claim()).toBeNull();

    await first.post("update", FOCUSED);
    const claims = await Promise.all([first.claim(), first.claim(), second.claim()]);
    expect(claims.filter(Boolean)).toMatchObject([{ text: "The build failed." }]);
    await first.offered(false);
    await first.post("unclaim");
    await first.offered(true);
    const outcomes = async () => (await sandbox.client().call("why", { rule: "ci" })).map(({ outcome }) => outcome);
    expect(await outcomes()).toEqual(["raised"]);
    await first.claim();
    await first.post("shown");
    expect(await outcomes()).toEqual(["interrupted", "raised"]);
    expect(sandbox.desktop()).toEqual([]);
  });

  it.each(["leaves", "loses focus", "is of another project"])("goes to the desktop if the editor %s", async (how) => {
    const { sandbox, fire } = withRule();
    const other = join(sandbox.write("other/package.json", "{}"), "..");
    const editor = await openEditor(sandbox, "only", how === "is of another project" ? { cwd: other } : {});
    await fire();
    if (how !== "is of another project") await editor.offered(true);
    if (how === "leaves") editor.close();
    if (how === "loses focus") await editor.post("update", { presence: { focused: false, stillFor: 0 } });
    await expect.poll(() => sandbox.desktop()).toEqual([expect.stringContaining("The build failed.")]);
  });

  it("waits for the next editor where there is no desktop", async () => {
    const { sandbox, fire } = withRule();
    sandbox.config("desktop_notifications = false");
    await fire();
    const editor = await openEditor(sandbox, "late");
    await editor.offered(true);
    expect(await editor.claim()).toMatchObject({ rule: "ci" });
  });

  it.each([["focus"], ["snooze", "ci"], ["disable", "ci"], ["dismiss", "1"]])(
    "is called off by %s while it waits",
    async (...command) => {
      const { sandbox, fire } = withRule();
      const editor = await openEditor(sandbox, "only");
      await fire();
      await editor.offered(true);
      expect((await sandbox.run(command)).code).toBe(0);
      expect(await editor.claim()).toBeNull();
    },
  );

  it("is only mentioned, in one editor, below the editor's threshold", async () => {
    const { sandbox, fire } = withRule();
    const first = await openEditor(sandbox, "first", { settings: { interrupt_priority: "high" } });
    const second = await openEditor(sandbox, "second");
    await fire();
    await expect.poll(() => second.received("notify")).toMatchObject([{ text: "ci: The build failed." }]);
    expect(first.received("notify")).toEqual([]);
    expect(await second.claim()).toBeNull();
  });
});

describe("an editor", () => {
  it("sees a snooze end", async () => {
    const { sandbox, fire } = withRule("priority: low");
    const editor = await openEditor(sandbox, "only");
    await fire();
    await sandbox.client().call("snooze", { rule: "ci", duration: "1s" });
    await expect.poll(() => editor.received("view").some(({ view }) => view.inbox[0]?.snoozedUntil)).toBe(true);
    await expect.poll(() => editor.view().inbox[0].snoozedUntil).toBeUndefined();
  });

  it("does not get its rule marked broken for being too busy to answer", async () => {
    const sandbox = new Sandbox();
    const rules = [{ fields: { name: "mine", every: "0s" }, timeout: 1 }];
    const editor = await openEditor(sandbox, "busy", { rules, settings: { tick_interval: "100ms" } });
    await expect.poll(() => editor.received("condition").length).toBeGreaterThan(1);
    expect(await sandbox.json(["list"])).toContainEqual(expect.objectContaining({ name: "mine", state: "on" }));
  });

  it("is told of settings and rules that cannot be used, and keeps the rest", async () => {
    const sandbox = new Sandbox();
    const rules = [
      { fields: { name: "good", manual: true }, timeout: 1 },
      { fields: { name: "bad", manual: true, priority: "loudest" }, timeout: 1 },
    ];
    const editor = await openEditor(sandbox, "only", { rules, settings: { forge: {} } });
    expect(editor.received("notify").map(({ text }) => text)).toEqual([
      expect.stringContaining("Only your own config.toml may set this"),
      expect.stringContaining("The rule bad is left out"),
    ]);
    expect(editor.view().ruleNames).toContain("good");
    expect(await editor.post("update", { writes: [{ path: "relative" }] })).toEqual({
      error: expect.stringContaining("Expected an absolute path"),
    });
  });

  it("outlives the folder that it is in", async () => {
    const sandbox = new Sandbox();
    const editor = await openEditor(sandbox, "only");
    rmSync(sandbox.project, { recursive: true });
    expect(await editor.post("update", { profile: { cwd: sandbox.project } })).toEqual({ result: null });
    expect((await sandbox.json(["status"], { cwd: sandbox.root })).projects).toEqual([]);
  });
});
