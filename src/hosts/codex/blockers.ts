import { statSync } from "node:fs";
import { join } from "node:path";
import { fields } from "../fields.ts";
import type { Blocker, Surroundings } from "../host.ts";
import { readText } from "../install/files.ts";
import { blockerAt, isFalse, isTrue, type Layer, readLayer, systemPath, valuesAt } from "../install/layers.ts";
import { parseToml } from "../install/toml-table.ts";

export const PLUGIN = "tactful@tactful";

/** `codex_hooks` is the earlier name of `hooks`. */
const FEATURES = ["hooks", "codex_hooks", "plugins"];
const RESTRICTIONS = [["allow_managed_hooks_only"], ["marketplaces", "restrict_to_allowed_sources"]];

const read = (file: string): Layer => readLayer(file, parseToml);

export function blockers(surroundings: Surroundings): Blocker[] {
  const { folder, project } = surroundings;
  const system = (name: string): Layer => read(systemPath(surroundings, `/etc/codex/${name}`));
  const user = read(join(folder, "config.toml"));
  const isTrusted = valuesAt([user], ["projects", project, "trust_level"])[0]?.value === "trusted";
  const ofProject = isTrusted ? [read(join(project, ".codex", "config.toml"))] : [];
  const requirements = system("requirements.toml");
  const all = [system("config.toml"), user, ...ofProject, system("managed_config.toml"), requirements];
  return [
    ...RESTRICTIONS.flatMap((key) => blockerAt([requirements], key, isTrue, "Only your administrator can lift it.")),
    ...FEATURES.flatMap((name) => blockerAt(all, ["features", name], isFalse, "Set it to true.")),
    ...blockerAt(all, ["plugins", PLUGIN, "enabled"], isFalse, "Set it to true."),
    ...hookStates(user, surroundings),
    ...untrustedGuard(user, surroundings),
  ];
}

/** An upgrade adds this hook beside those that are trusted already, and Codex skips it without a word. */
function untrustedGuard(user: Layer, { folder }: Surroundings): Blocker[] {
  const trusted = Object.entries(fields(valuesAt([user], ["hooks", "state"])[0]?.value))
    .filter(([key, state]) => key.startsWith(`${PLUGIN}:`) && fields(state).trusted_hash)
    .map(([key]) => key);
  const installed = readText(join(folder, "plugins/cache/tactful/tactful/local/hooks/hooks.json"));
  if (
    trusted.length === 0 ||
    trusted.some((key) => key.endsWith(":pre_tool_use:1:0")) ||
    !installed?.includes(" guard ")
  )
    return [];
  const remedy = "No guard holds until you trust it in Codex's /hooks.";
  return [{ setting: "The lack of a trusted_hash for the guards' PreToolUse hook", file: user.file, remedy }];
}

/** Codex keeps, for each hook, whether it is trusted and whether it is switched on. */
function hookStates(user: Layer, { heardAt }: Surroundings): Blocker[] {
  const states = Object.entries(fields(valuesAt([user], ["hooks", "state"])[0]?.value))
    .filter(([key]) => key.startsWith(`${PLUGIN}:`))
    .map(([, state]) => fields(state));
  const blocker = (name: string, remedy: string): Blocker[] => [{ setting: name, file: user.file, remedy }];
  if (states.some(({ enabled }) => enabled === false))
    return blocker("`enabled = false` under hooks.state", "Switch Tactful's hooks on in Codex's /hooks.");
  // Until a hook has fired, trust is simply the next step. And a flag on Codex's command line can stand in for it.
  const changedAt = statSync(user.file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const hasLostTrust = heardAt !== undefined && changedAt > heardAt && !states.some((state) => state.trusted_hash);
  return hasLostTrust ? blocker("The lack of a trusted_hash", "Trust Tactful's hooks in Codex's /hooks.") : [];
}
