import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { selfCommand } from "../../src/system/self.ts";
import { recorded } from "../fixtures/hosts/index.ts";
import { Sandbox } from "../support/sandbox.ts";

/** No agent on this machine's PATH can be found from here. */
function withoutAgents() {
  const box = new Sandbox();
  box.env.PATH = join(box.root, "bin");
  return box;
}

test("installs into the hosts that it finds, says what changes, and undoes it", async () => {
  const box = withoutAgents();
  expect(await box.run(["install"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Found no coding agent"),
  });
  box.write("bin/pi", "", 0o755);
  box.write("home/.claude/settings.json", "{}");

  const { stdout } = await box.run(["install"]);
  expect(stdout).toMatch(
    /Claude Code.*edit +~\/\.claude\/settings\.json.*\+ +"mcp__plugin_tactful_tactful".*create ~\/\.pi\//s,
  );
  expect((await box.run(["install"])).stdout).toBe("Claude Code: up to date.\npi: up to date.\n");

  expect(await box.json(["uninstall"])).toMatchObject([
    { host: "claude-code", nextStep: "Restart Claude Code wherever it is open." },
    { host: "pi" },
  ]);
  expect(readdirSync(box.env.HOME, { recursive: true }).sort()).toEqual([".claude", ".claude/settings.json", ".keep"]);
});

test("changes nothing on a dry run, for a mistyped host, or when one host's settings are broken", async () => {
  const box = withoutAgents();
  box.write("home/.codex/config.toml", "model =");
  expect((await box.run(["install", "pi", "--dry-run"])).stdout).toMatch(/dry run.*tactful\.js/s);
  expect(await box.run(["install", "pi", "opencod"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"opencode"?'),
  });
  expect(await box.run(["install", "pi", "codex"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("config.toml: line 1"),
  });
  expect(existsSync(join(box.env.HOME, ".pi"))).toBe(false);
});

test("doctor says whether hooks have fired, and whether the adapter is whole and current", async () => {
  const box = withoutAgents();
  const diagnosis = async () =>
    JSON.parse((await box.run(["doctor", "--json"])).stdout).find(({ name }) => name === "codex");
  await box.run(["install", "codex"]);
  expect(await diagnosis()).toMatchObject({
    status: "warning",
    text: expect.stringMatching(/no hook has fired.*trust/),
  });

  await box.hook("codex", recorded("codex", "UserPromptSubmit"));
  await expect.poll(() => box.json(["agents"])).toHaveLength(1);
  await box.kill();
  expect(await diagnosis()).toMatchObject({ status: "ok", text: expect.stringContaining("last heard") });

  const hooks = join(box.env.HOME, ".codex/plugins/cache/tactful/tactful/local/hooks/hooks.json");
  writeFileSync(hooks, "{}");
  expect(await diagnosis()).toMatchObject({ status: "warning", text: expect.stringContaining("not this version's") });
  rmSync(hooks);
  expect(await diagnosis()).toMatchObject({
    status: "problem",
    text: expect.stringContaining("tactful install codex"),
  });
});

test("install and doctor name a setting that blocks the hooks, and advise no restart", async () => {
  const box = withoutAgents();
  const file = box.write("home/.claude/settings.json", '{"disableAllHooks": true, "permissions": null}');
  const named = `disableAllHooks in ${file} keeps Claude Code from running Tactful's hooks.`;
  for (const args of [["install"], ["install"], ["doctor"]]) {
    const { stdout, code } = await box.run(args);
    expect([stdout.includes(named), /takes effect/.test(stdout), code]).toEqual([
      true,
      false,
      args[0] === "doctor" ? 1 : 0,
    ]);
  }
});

const canMount = spawnSync("unshare", ["-rm", "mount", "--bind", "/dev/null", "/dev/null"]).status === 0;

test.runIf(canMount)("edits a settings file that is mounted by itself, as in a container", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"]);
  const [outside, inside] = [box.write("outside.json", "{}"), box.write("home/.claude/settings.json", "")];
  const mounted = ["-rm", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh", outside, inside];
  const run = (step) =>
    spawnSync("unshare", [...mounted, ...selfCommand(step, "claude-code")], { env: box.env, encoding: "utf8" });
  expect(run("install")).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(outside, "utf8")).toContain("tactful");
  expect(run("uninstall")).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(outside, "utf8")).toBe("{}");
  expect(readdirSync(join(box.env.HOME, ".claude"))).toEqual(["settings.json"]);
});
