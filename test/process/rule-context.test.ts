import { describe, expect, it } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const textsOf = (entries) => entries.map(({ text }) => text);

function hook(sandbox, fields) {
  const input = JSON.stringify({ session_id: "one", cwd: sandbox.project, ...fields });
  return sandbox.run(["hook", "claude-code"], { input });
}

describe("a rule in the worker", () => {
  it("has tables, schedules events and withdraws entries, as a built-in one does", async () => {
    const sandbox = new Sandbox();
    sandbox.rule(
      "jobs.ts",
      `import { defineRule, defineTable } from "tactful";
       const jobs = defineTable<{ log: string }>("jobs");
       export default defineRule({
         on: ["job.began", "job.ended", "job.overdue"],
         check({ event, table, schedule, unschedule, withdraw, nextNumber, isEnabled, conversations, shared, now }) {
           const [rows, name] = [table(jobs), String(event.data.name)];
           if (event.kind === "job.began") {
             rows.put(name, { log: "é".repeat(100_000) });
             schedule(name, now + Number(event.data.wait), { kind: "job.overdue", data: { name } });
           } else if (event.kind === "job.ended") {
             rows.delete(name);
             unschedule(name);
             withdraw("jobs", { key: name });
           } else {
             const facts = [rows.entries().map(([id]) => id), rows.get(name)?.log.length, nextNumber("n")];
             return { key: name, text: [...facts, isEnabled("jobs"), conversations().length, shared("s", () => 7)].join() };
           }
         },
       });`,
    );
    await sandbox.run(["emit", "job.began", "name=quick", "wait=3600000"]);
    await sandbox.run(["emit", "job.ended", "name=quick"]);
    await sandbox.run(["emit", "job.began", "name=slow", "wait=0"]);
    await expect.poll(async () => textsOf(await sandbox.json(["inbox"]))).toEqual(["slow,100000,1,true,0,7"]);
    await sandbox.run(["emit", "job.ended", "name=slow"]);
    await expect.poll(() => sandbox.json(["inbox"])).toEqual([]);
    await expect.poll(() => sandbox.client().call("underWay", {})).toMatchObject({ nextAlarmAt: null });
  });

  it("shows its display with the hook that caused it", async () => {
    const sandbox = new Sandbox();
    sandbox.rule(
      "echo.ts",
      `export default defineRule({
         on: "prompt.submitted",
         check: ({ event }) => ({ outlet: "display", text: "Heard " + event.content.prompt + "." }),
       });`,
    );
    await sandbox.run(["check", "echo"]);
    // A hook waits only so long, which a cold worker on a busy machine can outlast.
    let turn = 0;
    const showsOwn = async () => {
      const prompt = `number ${++turn}`;
      const { stdout } = await hook(sandbox, { hook_event_name: "UserPromptSubmit", prompt_id: prompt, prompt });
      return stdout.includes(`Heard ${prompt}.`);
    };
    await expect.poll(showsOwn).toBe(true);
  });
});

describe("a rule file with a built-in rule's name", () => {
  it("silences neither the reports of broken rules nor reminders, and runs too", async () => {
    const sandbox = new Sandbox();
    for (const name of ["health", "reminder"]) sandbox.rule(`${name}.md`, `---\non: ping\n---\nMy own ${name}.`);
    sandbox.rule("bad.md", "No front matter.");
    await sandbox.run(["emit", "ping"]);
    await sandbox.run(["remind", "1s", "Stand up"]);
    await expect
      .poll(async () => textsOf(await sandbox.json(["inbox"])).sort())
      .toEqual([
        "My own health.",
        "My own reminder.",
        expect.stringMatching(/^Stand up/),
        expect.stringContaining("bad is broken"),
      ]);
  });

  it("replaces one that only nudges", async () => {
    const sandbox = new Sandbox();
    sandbox.rule("docs_stale.md", "---\non: ping\n---\nMine.");
    const named = (await sandbox.json(["list"])).filter(({ name }) => name.startsWith("docs_stale"));
    expect(named).toMatchObject([{ name: "docs_stale", when: "on ping" }]);
  });
});
