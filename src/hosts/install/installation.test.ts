import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, onTestFinished, test } from "vitest";
import { hostNamed, hosts } from "../index.ts";
import { Installation } from "./installation.ts";

const ALLOWED = "mcp__plugin_tactful_tactful";
const SETTINGS = { "claude-code": ".claude/settings.json", codex: ".codex/config.toml" };

function machine(host, files = {}) {
  const root = mkdtempSync(join(tmpdir(), "install-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const home = join(root, "home");
  const env = { HOME: home, TACTFUL_HOME: join(root, "tactful") };
  const write = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  };
  const read = (path) => readFileSync(join(home, path), "utf8");
  mkdirSync(home);
  for (const [path, content] of Object.entries(files)) write(path, content);
  const run = (step, variables = {}) => {
    const proposal = new Installation(hostNamed(host), { ...env, ...variables })[step]();
    proposal.apply();
    return proposal.changes;
  };
  const snapshot = () =>
    Object.fromEntries(
      readdirSync(home, { recursive: true }).map((path) => [path, statSync(join(home, path)).isFile() && read(path)]),
    );
  return { home, env, write, read, run, snapshot };
}

test.each(hosts.map(({ name }) => name))("%s: installs once, and leaves an empty home empty", (host) => {
  const { run, snapshot } = machine(host);
  expect(run("install")).not.toEqual([]);
  const installed = snapshot();
  expect(run("install")).toEqual([]);
  expect(snapshot()).toEqual(installed);
  run("uninstall");
  expect(snapshot()).toEqual({});
  expect(run("uninstall")).toEqual([]);
});

describe.each([
  ["claude-code", ""],
  ["claude-code", "\n"],
  ["claude-code", "{}"],
  ["claude-code", '{"model":"opus","permissions":{"allow":["Bash(ls)"]}}'],
  ["claude-code", '{\n\t"permissions": {}\n}\n'],
  ["claude-code", '{\n  "permissions": {\n    "allow": []\n  }\n}\n'],
  ["claude-code", '\ufeff{\r\n  // mine\r\n  "permissions": { "allow": [ // tools\r\n "Read", ] }, /* end */\r\n}'],
  ["claude-code", '{"permissions": {"allow": []}, "permissions": {"allow": ["Read"]}}'],
  ["claude-code", '{\r\n  "hooks": null,\r\n  "permissions": null\r\n}'],
  ["claude-code", '{"permissions": {"deny": [], "allow": null}}'],
  ["codex", ""],
  ["codex", '# mine\nmodel = "x" # why'],
  ["codex", '\ufeff[plugins."other@market"]\r\nenabled = true\r\n'],
])("%s, with the settings %j", (host, original) => {
  test("adds its one entry, and takes it out to the byte", () => {
    const { run, read, snapshot } = machine(host, { [SETTINGS[host]]: original });
    const before = snapshot();
    run("install");
    const edited = read(SETTINGS[host]).replace("\ufeff", "");
    if (host === "codex") expect(parseToml(edited).plugins["tactful@tactful"].enabled).toBe(true);
    else expect(parseJson(edited).permissions.allow[0]).toBe(ALLOWED);
    if (original.includes("\r\n")) expect(edited).not.toMatch(/[^\r]\n/);
    run("uninstall");
    expect(snapshot()).toEqual(before);
  });
});

test.each([
  ["claude-code", '{\n  "model": \n}', /settings\.json: line 3 is not valid JSON/],
  ["claude-code", '{"permissions": {"allow": "all"}}', /permissions\.allow is not a list/],
  ["claude-code", "[]", /it is not an object/],
  ["claude-code", Buffer.from("\ufeff{}", "utf16le"), /not valid for encoding utf-8/],
  ["codex", "a = 1\nmodel = ", /config\.toml: line 2 is not valid TOML/],
  ["codex", "plugins = {}", /its layout leaves no place for `\[plugins/],
])("%s: refuses the settings %j, and changes nothing", (host, original, message) => {
  const { run, snapshot } = machine(host, { [SETTINGS[host]]: original });
  const before = snapshot();
  expect(() => run("install")).toThrow(message);
  expect(snapshot()).toEqual(before);
});

test.each([
  [`["${ALLOWED}", "Read"]`, ["Read"]],
  [`["Read", // why\n"${ALLOWED}"]`, ["Read"]],
  [`["Read","${ALLOWED}" /* , */, "Edit"]`, ["Read", "Edit"]],
  [`["${ALLOWED}"]`, []],
])("takes its entry out of a list rewritten as %s", (list, left) => {
  const { run, read, write } = machine("claude-code");
  run("install");
  write(SETTINGS["claude-code"], `{"theme":"dark","permissions":{"allow":${list}}}`);
  run("uninstall");
  const errors = [];
  expect(parseJson(read(SETTINGS["claude-code"]), errors)).toEqual({ theme: "dark", permissions: { allow: left } });
  expect(errors).toEqual([]);
});

test("keeps what was added to Codex's settings since, and leaves no key of its table to another", () => {
  const { run, read, write } = machine("codex", { [SETTINGS.codex]: "[analytics]\n" });
  run("install");
  write(SETTINGS.codex, `${read(SETTINGS.codex)}note = "x"\n\n# later\n[tui]\ntheme = "dark"\n`);
  run("uninstall");
  expect(parseToml(read(SETTINGS.codex))).toEqual({ analytics: {}, tui: { theme: "dark" } });
  expect(read(SETTINGS.codex)).toContain("# later");
});

test("leaves an entry that the user had made", () => {
  const original = `{"permissions":{"allow":["${ALLOWED}"]}}`;
  const { run, read } = machine("claude-code", { [SETTINGS["claude-code"]]: original });
  run("install");
  run("uninstall");
  expect(read(SETTINGS["claude-code"])).toBe(original);
});

test("refuses read-only settings, unless they have the entry already", () => {
  const { home, run, write, snapshot } = machine("claude-code", { [SETTINGS["claude-code"]]: "{}" });
  const path = join(home, SETTINGS["claude-code"]);
  chmodSync(path, 0o444);
  const before = snapshot();
  expect(() => run("install")).toThrow(new RegExp(`read-only.*${ALLOWED}`));
  expect(snapshot()).toEqual(before);

  rmSync(path);
  write(SETTINGS["claude-code"], `{"permissions":{"allow":["${ALLOWED}"]}}`);
  chmodSync(path, 0o444);
  expect(run("install")).not.toEqual([]);
  expect(run("uninstall")).not.toEqual([]);
});

test("keeps a linked settings file linked and private", () => {
  const { home, run, read } = machine("claude-code", { "dotfiles/settings.json": "{}", ".claude/other": "" });
  chmodSync(join(home, "dotfiles/settings.json"), 0o600);
  symlinkSync("../dotfiles/settings.json", join(home, ".claude/settings.json"));
  run("install");
  expect(lstatSync(join(home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(read("dotfiles/settings.json")).toContain(ALLOWED);
  expect(statSync(join(home, "dotfiles/settings.json")).mode & 0o777).toBe(0o600);
});

test.each([
  ["claude-code", ".claude/skills/tactful/SKILL.md"],
  ["pi", ".pi/agent/extensions/tactful.js"],
])("%s: neither replaces nor removes the user's own %s", (host, path) => {
  const { run, snapshot } = machine(host, { [path]: "mine" });
  const before = snapshot();
  expect(() => run("install")).toThrow(/is not Tactful's/);
  run("uninstall");
  expect(snapshot()).toEqual(before);
});

test("uninstalls from one of two settings folders without breaking the other", () => {
  const { home, run } = machine("claude-code");
  run("install");
  run("install", { CLAUDE_CONFIG_DIR: join(home, "work") });
  run("uninstall", { CLAUDE_CONFIG_DIR: join(home, "work") });
  expect(run("install")).toEqual([]);
  expect(readdirSync(home)).toEqual([".claude"]);
});
