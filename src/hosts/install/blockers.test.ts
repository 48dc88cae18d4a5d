import { join } from "node:path";
import { expect, test } from "vitest";
import { Repo, scratchFolder } from "../../../test/support/repo.ts";
import { hostNamed } from "../index.ts";
import { describeBlockers } from "./diagnose.ts";

const isMac = process.platform === "darwin";
const MANAGED = isMac ? "Library/Application Support/ClaudeCode" : "etc/claude-code";
const POLICY = `${MANAGED}/managed-settings.json`;
const GEMINI_SYSTEM = `${isMac ? "Library/Application Support/GeminiCli" : "etc/gemini-cli"}/settings.json`;
const ENABLEMENT = "user/extensions/extension-enablement.json";
const SKILLS = [{ source: "skills-dir" }];
const HOOK = '[hooks.state."tactful@tactful:hooks/hooks.json:stop:0:0"]';

type Files = Record<string, string | object>;

/** A name in capitals is a variable. `user` is the host's folder, and ROOT stands for the scratch one. */
function blockers(host: string, given: Files, heardAt?: number) {
  const scratch = new Repo(scratchFolder());
  const env: NodeJS.ProcessEnv = { TACTFUL_SYSTEM_ROOT: scratch.root };
  for (const [name, content] of Object.entries(given)) {
    const text = (typeof content === "string" ? content : JSON.stringify(content)).replaceAll("ROOT", scratch.root);
    if (/^[A-Z_]+$/.test(name)) env[name] = text;
    else scratch.write({ [name]: text });
  }
  const surroundings = { folder: scratch.path("user"), project: scratch.path("project"), env, heardAt };
  return describeBlockers(hostNamed(host), surroundings).map((text) => text.replaceAll(join(scratch.root, "/"), ""));
}

// biome-ignore format: a table
test.each<[string, string, Files]>([
  ["claude-code", "disableAllHooks in user/settings.json", { "user/settings.json": '\ufeff{\r\n"disableAllHooks": true}', "project/.claude/settings.json": { disableAllHooks: false } }],
  ["claude-code", "disableAllHooks in project/.claude/settings.json", { "project/.claude/settings.json": { disableAllHooks: true } }],
  ["claude-code", "disableAllHooks in project/.claude/settings.local.json", { "project/.claude/settings.local.json": { disableAllHooks: true } }],
  ["claude-code", `disableAllHooks in ${POLICY}`, { [POLICY]: { disableAllHooks: true }, "user/settings.json": { disableAllHooks: false } }],
  ["claude-code", `allowManagedHooksOnly in ${MANAGED}/managed-settings.d/a.json`, { [`${MANAGED}/managed-settings.d/a.json`]: { allowManagedHooksOnly: true } }],
  ["claude-code", "allowManagedHooksOnly in user/remote-settings.json", { "user/remote-settings.json": { allowManagedHooksOnly: true } }],
  ["claude-code", "strictKnownMarketplaces in", { [POLICY]: { strictKnownMarketplaces: [] } }],
  ["claude-code", "strictPluginOnlyCustomization in", { [POLICY]: { strictPluginOnlyCustomization: ["hooks"] } }],
  ["claude-code", "env.CLAUDE_CODE_SIMPLE in", { "user/settings.json": { env: { CLAUDE_CODE_SIMPLE: "1" } } }],
  ["claude-code", "blockedMarketplaces in", { [POLICY]: { blockedMarketplaces: SKILLS } }],
  ["claude-code", "enabledPlugins.tactful@skills-dir in", { "user/settings.json": { enabledPlugins: { "tactful@skills-dir": false } } }],
  ["claude-code", "CLAUDE_CODE_SAFE_MODE in the environment", { CLAUDE_CODE_SAFE_MODE: "1" }],
  ["codex", "allow_managed_hooks_only in etc/codex/requirements.toml", { "etc/codex/requirements.toml": "allow_managed_hooks_only = true" }],
  ["codex", "restrict_to_allowed_sources in", { "etc/codex/requirements.toml": "marketplaces.restrict_to_allowed_sources = true" }],
  ["codex", "features.hooks in user/config.toml", { "user/config.toml": "\ufeff[features]\r\nhooks = false # off\r\n" }],
  ["codex", "features.plugins in project/.codex/config.toml", { "user/config.toml": 'projects."ROOT/project".trust_level = "trusted"', "project/.codex/config.toml": "features.plugins = false" }],
  ["codex", "plugins.tactful@tactful.enabled in", { "user/config.toml": '[plugins."tactful@tactful"]\nenabled = false' }],
  ["codex", "under hooks.state", { "user/config.toml": `${HOOK}\nenabled = false` }],
  ["gemini", "hooksConfig.enabled in user/settings.json", { "user/settings.json": '{ // mine\n"hooksConfig": {"enabled": false} }' }],
  ["gemini", `hooksConfig.disabled in ${GEMINI_SYSTEM}`, { [GEMINI_SYSTEM]: { hooksConfig: { disabled: ["tactful"] } } }],
  ["gemini", "tools.sandbox in project/.gemini/settings.json", { "project/.gemini/settings.json": { tools: { sandbox: "docker" } } }],
  ["gemini", "GEMINI_SANDBOX in the environment", { GEMINI_SANDBOX: "podman" }],
  ["gemini", "security.allowedExtensions in", { "user/settings.json": { security: { allowedExtensions: [".*"] } } }],
  ["gemini", `tactful.overrides in ${ENABLEMENT}`, { [ENABLEMENT]: { tactful: { overrides: ["!ROOT/*"] } } }],
  ["pi", "extensions in user/settings.json", { "user/settings.json": { extensions: ["-extensions/tactful.js"] } }],
  ["pi", "extensions in user/settings.json", { "user/settings.json": { extensions: ["!*.js"] } }],
  ["opencode", "OPENCODE_PURE in the environment", { OPENCODE_PURE: "true" }],
  ["opencode", "TACTFUL_OFF in the environment", { TACTFUL_OFF: "1" }],
])("%s: names %s", (host, named, files) => {
  expect(blockers(host, files)).toEqual([expect.stringContaining(named)]);
});

// biome-ignore format: a table
test.each<[string, Files]>([
  ["claude-code", { "user/settings.json": { disableAllHooks: true }, "project/.claude/settings.local.json": { disableAllHooks: false } }],
  ["claude-code", { "user/settings.json": { allowManagedHooksOnly: true, enabledPlugins: null }, "project/.claude/settings.json": "null" }],
  ["claude-code", { [POLICY]: { strictKnownMarketplaces: SKILLS, blockedMarketplaces: [{ source: "github" }] } }],
  ["codex", { "user/config.toml": "allow_managed_hooks_only = true", "project/.codex/config.toml": "features.hooks = false" }],
  ["codex", { "user/config.toml": '[hooks.state."other@market:hooks/hooks.json:stop:0:0"]\nenabled = false' }],
  ["gemini", { "user/settings.json": { tools: { sandbox: "docker" }, hooksConfig: { disabled: ["other"] } }, GEMINI_SANDBOX: "false" }],
  ["gemini", { [ENABLEMENT]: { tactful: { overrides: ["!ROOT/*", "ROOT/project/*"] } } }],
  ["pi", { "user/settings.json": { extensions: ["!*.js", "+extensions/tactful.js", "-extensions/other.js"] } }],
  ["opencode", { OPENCODE_PURE: "0" }],
])("%s: finds nothing in %j", (host, files) => {
  expect(blockers(host, files)).toEqual([]);
});

test("codex: says when hooks that once ran are no longer trusted", () => {
  expect(blockers("codex", { "user/config.toml": "" }, 1)).toEqual([expect.stringContaining("trusted_hash")]);
  expect(blockers("codex", { "user/config.toml": `${HOOK}\ntrusted_hash = "sha256:1"` }, 1)).toEqual([]);
});
