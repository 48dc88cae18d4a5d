import { describe, expect, test } from "vitest";
import { defineFeature } from "../../core/feature.ts";
import { enabling, stage } from "./stage.test-support.ts";

const sources = defineFeature({
  name: "sources",
  services: { source: () => ({ isSource: (path) => path.endsWith(".ts") }) },
});

async function edited(file = "src/app.ts", options = enabling("untested_changes")) {
  const staged = await stage({ ...options, features: [sources] });
  await staged.agent.tool("Edit", { files: [file] });
  return staged;
}

describe("untested_changes", () => {
  test("asks once, across a restart, and again only for new changes", async () => {
    const { timeline, agent } = await edited();
    await timeline.restart();
    expect((await agent.stop()).message).toContain("You changed src/app.ts, and have not run the tests since.");
    await agent.tool("Edit", { files: ["src/fix.ts"] });
    await agent.stop("There are no tests.");
    await agent.turn();
    expect(agent.messages).toHaveLength(1);
    await agent.prompt();
    await agent.tool("Edit", { files: ["src/b.ts"] });
    expect((await agent.stop()).message).toContain("You changed src/b.ts,");
  });

  test.each(["tests.passed", "tests.failed", "tests.ran"])(
    "is silent after %s, unless it edits again",
    async (kind) => {
      const { timeline, agent } = await edited();
      await timeline.emit(kind, { conversation: agent.id });
      expect(await agent.stop()).toEqual({});
      await agent.prompt();
      await timeline.emit(kind, { conversation: agent.id });
      await agent.tool("Edit", { files: ["src/app.ts"] });
      expect((await agent.stop()).message).toContain("[Untested changes]");
    },
  );

  test("counts only this conversation's source, in its own project", async () => {
    const { timeline, agent } = await edited("README.md");
    await agent.tool("Write", { files: ["/scratch/try.ts"] });
    await timeline.emit("file.written", { origin: "person", data: { path: "/project/mine.ts" } });
    await timeline.agent().tool("Edit", { files: ["theirs.ts"] });
    expect(await agent.stop()).toEqual({});
  });

  test("does not nag the next turn about an interrupted one", async () => {
    const { agent } = await edited();
    await agent.interrupt();
    await agent.turn();
    expect(agent.messages).toEqual([]);
  });

  test("is off by default", async () => {
    const { agent } = await edited("src/app.ts", {});
    expect(await agent.stop()).toEqual({});
  });
});
