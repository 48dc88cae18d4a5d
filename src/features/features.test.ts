import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { estimateTokens } from "../core/text.ts";
import { packagePath } from "../system/self.ts";
import { createTimeline } from "../testing/index.ts";
import { FEATURES } from "./index.ts";

function textOf(folder: string, ending: string) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(ending));
  return files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
}

it.each(["rules", "tables", "settings", "tools"])("no two features share a name among their %s", (part) => {
  const names = FEATURES.flatMap((feature) => feature[part] ?? []).map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});

it("every feature's folder is registered, and has tests", () => {
  const folders = readdirSync(import.meta.dirname).filter((name) => !name.includes("."));
  expect(FEATURES.map(({ name }) => name).sort()).toEqual(folders.sort());
  expect(folders.filter((folder) => textOf(join(import.meta.dirname, folder), ".test.ts") === "")).toEqual([]);
});

it("all tools together cost under 800 tokens of schema, with every one of them offered", async () => {
  const features = FEATURES.map(({ name, tools = [] }) => ({ name, tools: tools.map(({ offered, ...tool }) => tool) }));
  const timeline = createTimeline({ features });
  const tools = timeline.engine.tools.list();
  await timeline.close();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["agent", "todo", "timer"]));
  expect(estimateTokens(JSON.stringify(tools))).toBeLessThan(800);
});

it("every built-in rule is in the docs", () => {
  const docs = textOf(packagePath("docs"), ".md");
  const rules = FEATURES.flatMap(({ rules = [] }) => rules.map(({ name }) => name));
  expect(rules.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});
