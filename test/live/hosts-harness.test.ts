import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOSTS, Lab } from "./support/index.ts";

describe.each(HOSTS)("%s, without Tactful", (host) => {
  test("runs the model's tool calls, and resumes", async () => {
    const lab = await Lab.create();
    const agent = lab.agent(host);
    lab.model.when("first prompt", agent.shell("git log --format=%s"), agent.write("a.txt", "written\n"), "All done.");

    expect(await agent.run("first prompt")).toContain("All done.");
    expect(lab.model.turns[1]?.fresh).toContain("Start");
    expect(readFileSync(join(lab.project, "a.txt"), "utf8")).toBe("written\n");

    await agent.resume("second prompt");
    expect(lab.model.heard("second prompt")[0]?.text).toContain("first prompt");
  });

  test("is interrupted in a terminal, and goes on", async () => {
    const lab = await Lab.create();
    const agent = lab.agent(host);
    lab.model.when("long job", { slow: true }).when("short job", "Short job done.");
    const terminal = await agent.open();

    await terminal.type("long job");
    await terminal.waitFor("Working on it");
    await agent.interrupt(terminal);
    await terminal.type("short job");
    await terminal.waitFor("Short job done.");
    expect(terminal.screen()).not.toContain("step 299");
  });
});
