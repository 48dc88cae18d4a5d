import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

async function complete(sandbox: Sandbox, ...words: string[]) {
  const { stdout, stderr, code } = await sandbox.run(["completion", "bash", "--", ...words]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const [kind, ...lines] = stdout.trimEnd().split("\n");
  return kind === "words" ? lines.map((line) => line.split("\t")[0]) : kind;
}

test("completes from the program's own commands, and starts nothing", async () => {
  const sandbox = new Sandbox();
  const commands = await complete(sandbox, "");
  expect(commands).toEqual(expect.arrayContaining(["inbox", "replay", "daemon"]));
  expect(commands).not.toContain("step");
  expect(await complete(sandbox, "-C", "daemon", "daemon", "sto")).toEqual(["stop"]);
  expect(await complete(sandbox, "inbox", "--")).toEqual(["--here", "--json", "--help"]);
  expect(await complete(sandbox, "install", "pi", "co")).toEqual(["codex"]);
  expect(await complete(sandbox, "completion", "z")).toEqual(["zsh"]);
  expect(await complete(sandbox, "rule", "new", "x", "--from", "fail")).toEqual(["failing-command"]);
  expect(await complete(sandbox, "replay", "--rule", "")).toBe("files");
  expect(await complete(sandbox, "-C", "")).toBe("folders");
  expect(await complete(sandbox, "why", "")).toEqual([]);
  expect(await complete(sandbox, "nonsense", "")).toEqual([]);
  expect(existsSync(sandbox.home)).toBe(false);
});

test("asks a running daemon for rule names, ids and actions", async () => {
  const sandbox = new Sandbox();
  const finding = { text: "Two\nlines", actions: [{ id: "look", label: "Look", argv: ["true"] }] };
  sandbox.rule("zebra.ts", `export default defineRule({ manual: true, check: () => (${JSON.stringify(finding)}) });`);
  await sandbox.json(["check", "zebra"]);
  const [entry] = await sandbox.json(["inbox"]);
  const item = await sandbox.json(["todo", "add", "Write it"]);
  await sandbox.run(["remind", "1h", "Stretch"]);
  const [reminder] = await sandbox.json(["reminders"]);

  expect(await complete(sandbox, "snooze", "ze")).toEqual(["zebra"]);
  expect(await complete(sandbox, "snooze", "zebra", "")).toEqual([]);
  expect(await complete(sandbox, "dismiss", "")).toEqual([entry.id]);
  expect(await complete(sandbox, "act", entry.id, "")).toEqual(["look"]);
  expect(await complete(sandbox, "todo", "done", "")).toEqual([item.id]);
  expect(await complete(sandbox, "unremind", "")).toEqual([reminder.id]);
});

test("refuses a shell that it has no script for", async () => {
  const { code, stderr } = await new Sandbox().run(["completion", "tcsh"]);
  expect(code).toBe(1);
  expect(stderr).toContain("bash, zsh, fish");
});
