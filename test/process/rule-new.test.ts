import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { examples } from "../../src/cli/scaffold.ts";
import { packagePath } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

function typeCheck(folder: string) {
  const tsc = packagePath("node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "--project", folder], { encoding: "utf8" });
  return { status, stdout };
}

test("the starters and every example load and type-check", async () => {
  const sandbox = new Sandbox();
  await sandbox.json(["rule", "new", "mine"]);
  await sandbox.json(["rule", "new", "prose.md"]);
  const names = [...examples().keys()];
  expect(names).toHaveLength(9);
  for (const name of names) await sandbox.json(["rule", "new", name, "--from", name]);
  sandbox.rule("bare.ts", 'export default defineRule({ every: "1h", check: ({ git }) => void git.branch() });');

  const own = (await sandbox.json(["list"])).filter(({ source }) => source !== "built-in");
  const expected = [...names, "bare", "mine", "prose"].sort().map((name) => `${name} on`);
  expect(own.map(({ name, state }) => `${name} ${state}`).sort()).toEqual(expected);
  expect(typeCheck(sandbox.paths.rules)).toEqual({ status: 0, stdout: "" });

  sandbox.rule("bare.ts", 'export default defineRule({ every: "1h", check: ({ git }) => void git.brunch() });');
  expect(typeCheck(sandbox.paths.rules).stdout).toContain("brunch");
});

test("the starter's test passes, and fails once the rule is wrong", async () => {
  const sandbox = new Sandbox();
  const { rule } = await sandbox.json(["rule", "new", "mine"]);
  expect(await sandbox.run(["rule", "test"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^pass/) });

  sandbox.rule("mine.ts", readFileSync(rule, "utf8").replace("10 * 60_000", "0"));
  const { code, stdout } = await sandbox.run(["rule", "test"]);
  expect(code).toBe(1);
  expect(stdout).toContain('"a short turn" should stay quiet');
});

test("a project's rule waits for trust, and nothing of this machine is to be committed", async () => {
  const sandbox = new Sandbox();
  const git = (...args: string[]) =>
    spawnSync("git", args, { cwd: sandbox.project, env: sandbox.env, encoding: "utf8" });
  git("init");
  await sandbox.json(["rule", "new", "team", "--project"]);
  const isListed = async () => (await sandbox.json(["list"])).some(({ name }) => name === "team");
  expect(await isListed()).toBe(false);
  await sandbox.trust();
  expect(await isListed()).toBe(true);
  expect(git("ls-files", "--others", "--exclude-standard", ".tactful").stdout.trim().split("\n")).toEqual(
    ["team.test.ts", "team.ts", "tsconfig.json"].map((file) => `.tactful/rules/${file}`),
  );
});

test("`rule types` mends the link to an installation that has moved, and keeps the user's tsconfig", async () => {
  const sandbox = new Sandbox();
  const tsconfig = sandbox.rule("tsconfig.json", "{}");
  await sandbox.json(["rule", "new", "mine"]);
  const link = join(sandbox.paths.rules, "node_modules/tactful");
  rmSync(link);
  symlinkSync(join(sandbox.root, "gone"), link);

  await sandbox.run(["rule", "types"]);
  expect(existsSync(join(link, "package.json"))).toBe(true);
  expect(readFileSync(tsconfig, "utf8")).toBe("{}");
});

test("refuses to overwrite, to replace another rule, or to write what would not load", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("mine.md", "---\non: manual\n---\nMine.");
  for (const [args, cause] of [
    [["Mine"], "exists already"],
    [["tests_stale"], "would replace it"],
    [["../out"], "cannot name a rule"],
    [["_draft"], "cannot name a rule"],
    [["a.test"], "cannot name a rule"],
    [["new", "--from", "main-brunch"], 'Did you mean "main-branch"'],
    [["new.md", "--from", "main-branch"], "not a .md rule"],
  ] as const) {
    expect(await sandbox.run(["rule", "new", ...args])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(readdirSync(sandbox.paths.rules)).toEqual(["mine.md"]);
});
