import { execFile } from "node:child_process";
import { mkdirSync, utimesSync } from "node:fs";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

it("folds the rules that have nothing to do, until `install` connects an agent", async () => {
  const box = new Sandbox();
  const { stdout } = await box.run(["list"]);
  expect(stdout).toMatch(/^Git and tests\n {2}uncommitted_changes/m);
  expect(stdout).not.toMatch(/count_source_writes|todo_offer|forge_wake/);
  expect(stdout.split("\n").length).toBeLessThan(24);
  const whole = (await box.run(["list", "--all"])).stdout;
  expect((await box.json(["list"])).filter(({ name }) => !whole.includes(`  ${name} `))).toEqual([]);
  expect((await box.run(["rule", "list"])).stdout).toBe(stdout);
  expect((await box.run(["rules"])).stderr).toContain('Did you mean "list"?');
  expect((await box.run(["why", "conflict_ahead"])).stdout).toMatch(/^conflict_ahead: The default branch has moved/);

  await box.run(["enable", "stuck"]);
  const ending = (await box.run(["install", "pi"])).stdout;
  expect(ending).toMatch(/Now on.*agent_waiting.*stuck.*Ready to switch on.*unsaved_work.*Try it: .*`tactful agents`/s);
  expect((await box.run(["list"])).stdout).toMatch(/todo_offer(?!.*forge_wake)/s);
});

it("snoozes one reminder and finishes another, and never advises disabling them", async () => {
  const box = new Sandbox();
  const client = box.client();
  for (const text of ["A", "B", "C", "D", "E"]) await client.call("reminders.add", { words: ["1s", text] });
  await expect.poll(() => client.call("inbox", {}), { timeout: 20_000 }).toHaveLength(5);
  const [later, done, ...others] = await client.call("inbox", {});
  await box.run(["dismiss", ...others.map(({ id }) => id), done.id]);
  expect(await box.json(["stats"])).toMatchObject([{ rule: "reminder", acted: 4, alwaysDismissed: false }]);

  await client.call("reminders.add", { words: ["1s", "F"] });
  await expect.poll(() => client.call("inbox", {}), { timeout: 20_000 }).toHaveLength(2);
  expect((await box.run(["snooze", later.id, "2h"])).stdout).toMatch(/^Snoozed, back in/);
  const awake = (await client.call("inbox", {})).filter(({ snoozedUntil }) => !snoozedUntil);
  expect(awake).toMatchObject([{ text: expect.stringMatching(/^F/) }]);

  const curl = ["-sf", "--unix-socket", box.paths.socket, "--data-raw", box.project, "http://tactful/v1/statusline"];
  expect((await promisify(execFile)("curl", curl, { env: box.env })).stdout).toBe("1");
  await box.run(["act", awake[0].id, "done"]);
  expect(await client.call("inbox", {})).toMatchObject([{ id: later.id }]);
});

it("offers this project's latest transcripts, from where each host keeps them", async () => {
  const box = new Sandbox();
  expect((await box.run(["replay"])).stderr).toContain("Found no conversation");
  let age = 0;
  const write = (path: string, ...rows: object[]) => {
    const lines = rows.map((row) => JSON.stringify({ timestamp: "2026-03-02T09:00:00Z", ...row }));
    const at = new Date(Date.now() - ++age * 60_000);
    utimesSync(box.write(`home/${path}.jsonl`, lines.join("\n")), at, at);
  };
  const claude = (cwd: string, content: string) =>
    write(`.claude/projects/${cwd.replace(/[^a-z\d]/gi, "-")}/s`, {
      type: "user",
      cwd,
      message: { role: "user", content },
    });
  mkdirSync(`${box.project}/src`);
  claude(`${box.project}/src`, "Log in with password Hunter2xyz");
  claude(`${box.project}-other`, "Not ours");
  for (const [cwd, message] of [
    ["/elsewhere", "Not ours"],
    [box.project, "Fix the parser"],
  ]) {
    write(
      `.codex/sessions/2026/03/02/rollout-${age}`,
      { type: "session_meta", payload: { id: "s", cwd } },
      {
        type: "response_item",
        payload: { type: "message", role: "user", content: [{ type: "input_text", text: message }] },
      },
    );
  }
  write(
    `.pi/agent/sessions/-${box.project.replaceAll("/", "-")}--/s`,
    { type: "session", cwd: box.project },
    { type: "message", message: { role: "user", content: [{ type: "text", text: "Add a test" }] } },
  );
  expect(await box.json(["replay"])).toMatchObject([
    { host: "claude-code", opening: "Log in with password [secret]" },
    { host: "codex", opening: "Fix the parser" },
    { host: "pi", opening: "Add a test" },
  ]);
  expect((await box.run(["install", "pi"])).stdout).toContain("Try it: `tactful replay`");
});
