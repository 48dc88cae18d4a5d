import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { survey } from "./survey.ts";

const CODE = ".tactful/rules/mine.ts";
const SHELL = ".tactful/rules/mine.md";
const shell = (command: string) => `---\nevery: 10m\nrun: ${command}\n---\nText`;

function projectWith(files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tactful-survey-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (path: string, content = "") => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  const found = survey(join(root, ".tactful"), root);
  return { write, found, covered: Object.keys(found.files).map((path) => relative(root, path)) };
}

describe("a survey covers", () => {
  it.each([
    ["../../lib", { "lib/index.mjs": "" }],
    ["../../lib", { "lib/index.mts": "" }],
    ["../../lib", { "lib/package.json": '{"main":"main.js"}', "lib/main.js": "" }],
    ["../..", { "index.ts": "" }],
    ["..", { ".tactful/index.ts": "" }],
    ["../../lib/view", { "lib/view.tsx": 'import "./deep.ts";', "lib/deep.ts": "" }],
    ["esm", { "node_modules/esm/package.json": '{"exports":{"import":"./a.mjs"}}', "node_modules/esm/a.mjs": "" }],
    [
      "dual",
      {
        "node_modules/dual/package.json": '{"exports":{"require":"./a.cjs","import":"./a.mjs"}}',
        "node_modules/dual/a.cjs": "",
        "node_modules/dual/a.mjs": "",
      },
    ],
  ])("what %s means among %j", (specifier, files) => {
    const { covered } = projectWith({ [CODE]: `import "${specifier}";`, ...files });
    expect(covered.sort()).toEqual([CODE, ...Object.keys(files)].sort());
  });

  it.each([
    [shell("sh check"), "check"],
    [` ${shell("./check.sh")}`, "check.sh"],
  ])("the script of %j", (rule, script) => {
    expect(projectWith({ [SHELL]: rule, [script]: "" }).covered).toContain(script);
  });

  it("no file that a command only reads", () => {
    expect(projectWith({ [SHELL]: shell("grep x notes"), notes: "" }).covered).toEqual([SHELL]);
  });
});

it.each([
  [CODE, 'await import("../../lib/late.ts");', "lib/late.ts"],
  [CODE, 'await import("late");', "node_modules/late/index.js"],
  [SHELL, shell("./lib/late.sh"), "lib/late.sh"],
])("a survey of %s with %j is out of date once %s appears", (path, rule, late) => {
  const { found, write } = projectWith({ [path]: rule });
  write("unrelated/file");
  expect(found.isCurrent()).toBe(true);
  write(late);
  expect(found.isCurrent()).toBe(false);
});
