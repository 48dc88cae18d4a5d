import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { factsOf } from "../../conditions/index.ts";
import { CORE_EVENT_KINDS } from "../../core/event.ts";
import { toolCallOf } from "../../core/tool-call.ts";
import { parseMarkdownRule } from "../markdown.ts";
import { convertHookifyRule } from "./convert.ts";
import { importHookify } from "./index.ts";
import { readHookifyRule } from "./read.ts";

const WHERE = { root: "/p", home: "/h", realPath: (path) => path, branch: () => "main" };
const fileOf = (fields) => `---\n${fields}\n---\n\nMind it.\n`;
const ruleFrom = (text) =>
  parseMarkdownRule(
    convertHookifyRule(readHookifyRule(text)).markdown,
    { path: "a.md", name: "a" },
    { kinds: CORE_EVENT_KINDS, hosts: [] },
  );
const when = (...tests) =>
  `conditions:\n${tests.map(([field, operator, pattern]) => `  - field: ${field}\n    operator: ${operator}\n    pattern: ${pattern}`).join("\n")}`;
const call = (reported) => ({ call: toolCallOf(reported, "/p"), input: reported.input });
const bash = (command) => call({ tool: "Bash", command });
const edit = (file, text, old_string) => call({ tool: "Edit", files: [file], text, input: { old_string } });
const read = (file) => call({ tool: "Read", reads: [file] });

describe("an imported rule", () => {
  it.each([
    [`event: file\n${when(["new_text", "contains", "“"])}`, [edit("a", "“a”")], [edit("a", '"a"')]],
    ["event: bash\npattern: curl.*\\|\\s*sh", [bash("CURL x | sh")], [bash("curl x"), edit("a", "curl | sh")]],
    ['event: bash\npattern: "^git: #\\d{,2}$"', [bash("git: #12")], [bash("a\ngit: #1"), bash("git: #123")]],
    ["event: bash\npattern: (?P<w>\\w+) (?P=w)(?! ok)\\Z", [bash("go go")], [bash("go on")]],
    ["event: bash\npattern: []x]y", [bash("a ]y")], [bash("y")]],
    [
      "event: file\npattern: debugger;$",
      [edit("a.js", "debugger;\n")],
      [bash("echo debugger;"), edit("a.js", "debugger;\nb")],
    ],
    [
      `event: file\n${when(["file_path", "ends_with", ".env"])}`,
      [edit(".env"), read(".env")],
      [edit("aenv"), edit(".ENV"), bash("cat .env")],
    ],
    [
      `event: file\n${when(["file_path", "regex_match", "\\.tsx?$"], ["new_text", "contains", "any"], ["content", "contains", "as "], ["new_text", "not_contains", "a|b"], ["file_path", "not_contains", "/test/"])}`,
      [edit("a.ts", "x as any")],
      [edit("a.ts", "any"), edit("a.ts", "as any a|b"), edit("test/a.ts", "as any"), edit("a.js", "as any")],
    ],
    [
      `event: file\n${when(["old_text", "starts_with", "assert"])}`,
      [edit("a", "", "assert x")],
      [edit("a", "assert", "x assert")],
    ],
    ["conditions:\n  - field: command, operator: equals, pattern: a, b", [bash("a, b")], [bash("a, bc")]],
    [
      `tool_matcher: Write|Read\n${when(["file_path", "contains", "lock"])}`,
      [read("lock")],
      [bash("cat lock"), edit("lock")],
    ],
    ["event: all\npattern: secret", [edit("a", "Secret")], [bash("secret")]],
    [`event: prompt\n${when(["user_prompt", "regex_match", "deploy"])}`, [{ prompt: "Deploy it" }], [{ prompt: "hi" }]],
  ])("%j", (fields, fires, quiet) => {
    const { condition } = ruleFrom(fileOf(fields));
    const holds = (content) => !condition.judge(factsOf({ content }, undefined, WHERE)).failed;
    expect([fires.map(holds), quiet.map(holds)]).toEqual([fires.map(() => true), quiet.map(() => false)]);
  });

  it.each([
    [
      "event: bash\naction: block",
      { on: ["tool.requested"], guard: { verdict: "deny" }, enabled: true, text: "Mind it." },
    ],
    ["event: file\nenabled: False", { guard: { verdict: "warn" }, enabled: false }],
    ["event: stop\naction: block", { on: ["turn.ended"], to: "agent", moment: "continue" }],
    ["event: stop", { to: "person" }],
  ])("%j keeps its action", (fields, expected) => {
    const text = fileOf(`${fields}\npattern: .*`);
    for (const saved of [text, text.replaceAll("\n", "\r\n")]) expect(ruleFrom(saved)).toMatchObject(expected);
  });
});

it("overwrites nothing, and lists what it left and why", () => {
  const root = mkdtempSync(join(tmpdir(), "hookify-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [source, rules] = [join(root, ".claude"), join(root, "rules")];
  for (const folder of [source, rules]) mkdirSync(folder);
  writeFileSync(join(rules, "mine.ts"), "kept");
  const files = {
    a: "name: ../twin\npattern: a",
    b: "name: twin\npattern: b",
    bad: "event: bash\npattern: (",
    empty: "event: bash",
    health: "pattern: h",
    mine: "pattern: m",
    tests: `event: stop\n${when(["transcript", "not_contains", "pytest"])}`,
  };
  for (const [name, fields] of Object.entries(files))
    writeFileSync(join(source, `hookify.${name}.local.md`), fileOf(fields));

  const { skipped } = importHookify(root, rules, ["health"]);
  expect(readdirSync(rules).sort()).toEqual(["b.md", "hookify-health.md", "mine.ts", "twin.md"]);
  expect(skipped.map(({ reason }) => reason)).toEqual(
    [/Invalid regular expression/, /never fired/, /exists already/, /transcript/].map((reason) =>
      expect.stringMatching(reason),
    ),
  );
  writeFileSync(join(rules, "b.md"), "edited");
  expect(importHookify(source, rules, ["health"]).imported).toEqual([]);
  expect(readFileSync(join(rules, "b.md"), "utf8")).toBe("edited");
});
