import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import Sqlite from "libsql";
import { expect, test, vi } from "vitest";
import { writeHookRequest } from "../../src/hosts/hook-request.ts";
import { MIGRATIONS, migrate } from "../../src/store/migrations.ts";
import { recorded } from "../fixtures/hosts/index.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Every byte that Tactful has written, logs included, once `kept` is there and no file was renamed while it read. */
function onDiskWith(box: Sandbox, kept: string) {
  return vi.waitFor(() => {
    const files = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join("\n");
    expect(stored.includes(kept), kept).toBe(true);
    return stored;
  }, 20_000);
}

const SECRETS = /Hunter2xyz|S3cretPw9|swordfish|opensesame|tulipfield/i;

test("no secret in a prompt, a reply, a question, a note or a rule's error reaches the disk", async () => {
  const box = new Sandbox();
  box.config('[topic]\ncompaction_style = "new_session"\n');
  box.rule(
    "echo.ts",
    `export default { on: "prompt.submitted", check({ event }) {
      if (event.content.prompt.includes("mysql")) throw new Error(event.content.prompt);
    } };`,
  );
  const hook = async (name: string, changes: object) => {
    const payload = JSON.stringify(recorded("claude-code", name, { cwd: box.project, session_id: "s", ...changes }));
    await text(await box.client().post("/hooks/claude-code", writeHookRequest({ payload })));
  };
  const call = async (name: string, input: object) =>
    json(await box.client().post("/agents/call", JSON.stringify({ name, input, conversation: "claude-code:s" })));

  /** Each step is looked at by itself, as the next one overwrites it. */
  const isStoredMasked = async (kept: string) => {
    const stored = await onDiskWith(box, kept);
    expect(stored.match(SECRETS)?.[0]).toBeUndefined();
  };

  await hook("UserPromptSubmit", { prompt: "log in with password Hunter2xyz and migrate the tables", prompt_id: "a" });
  await isStoredMasked('"label":"log in with password and migrate the tables"');
  await hook("Stop", { last_assistant_message: "Shall I run sshpass -p swordfish ssh db?", prompt_id: "a" });
  await isStoredMasked("sshpass -p [secret]");

  await hook("UserPromptSubmit", { prompt: "New topic: dump it with mysql -pS3cretPw9 tonight", prompt_id: "b" });
  await isStoredMasked("is broken: New topic");
  await call("ask", { question: "Is DB_PASSWORD=opensesame still valid?" });
  await call("note", { text: "The staging pw is tulipfield" });
  await isStoredMasked("DB_PASSWORD=[secret] still valid?");
  await isStoredMasked("The staging pw is [secret]");
});

test("the secrets that format 1 stored are gone from the disk once it is opened, and the rest stays", async () => {
  const box = new Sandbox();
  const sqlite = new Sqlite(box.write(box.paths.database.slice(box.root.length), ""));
  migrate(sqlite, MIGRATIONS.slice(0, 1));
  const insert = sqlite.prepare("INSERT INTO feature_rows (name, part, id, excerpts, body) VALUES (?, '', ?, 1, ?)");
  const rows = [
    ["topic.states", { label: "Hunter2xyz and migrate the tables" }],
    ["topic.states", { label: "password swordfish and rotate the logs" }],
    ["topic.notes", { tokens: 0, prompt: { newLabel: "run mysql pS3cretPw9" } }],
    ["agent_notes", { id: "n1", text: "The staging pw is tulipfield" }],
  ];
  for (const [id, [name, body]] of rows.entries()) insert.run([name, `pi:${id}`, JSON.stringify(body)]);
  sqlite.close();
  expect(await onDiskWith(box, "migrate the tables")).toMatch(SECRETS);

  await box.json(["agents"]);
  const stored = await onDiskWith(box, "migrate the tables");
  for (const kept of ["migrate the tables", "rotate the logs", "run mysql"])
    expect(stored.includes(kept), kept).toBe(true);
  expect(stored.match(SECRETS)?.[0]).toBeUndefined();
});
