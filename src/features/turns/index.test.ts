import { expect, test } from "vitest";
import { estimateTokens } from "../../core/text.ts";
import { stage } from "./stage.test-support.ts";

test("the six tools cost under 500 tokens of schema, and require only what they need", async () => {
  const tools = (await stage()).timeline.engine.tools.list();
  expect(tools.map(({ name, inputSchema }) => [name, inputSchema.required])).toEqual([
    ["timer", undefined],
    ["note", ["text"]],
    ["ask", undefined],
    ["outcome", ["status"]],
    ["follow", undefined],
    ["agent", ["target"]],
  ]);
  expect(tools[0]?.inputSchema.properties).toMatchObject({ when: { type: "string" }, text: { type: "string" } });
  expect(estimateTokens(JSON.stringify(tools))).toBeLessThan(500);
});
