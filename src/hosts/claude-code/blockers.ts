import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fields, list, strings } from "../fields.ts";
import type { Blocker, Surroundings } from "../host.ts";
import { blockerAt, isFalse, isOn, isTrue, type Layer, readLayer, systemPath, valuesAt } from "../install/layers.ts";

const PLUGIN = "tactful@skills-dir";
const SKILLS_FOLDER = '{"source": "skills-dir"}';
const MODES_WITHOUT_PLUGINS = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/** Claude Code ignores a file with comments. */
const read = (file: string): Layer => readLayer(file, JSON.parse);

export function blockers(surroundings: Surroundings): Blocker[] {
  const { folder, project, env } = surroundings;
  const managed = managedLayers(surroundings);
  const shared = read(join(project, ".claude", "settings.json"));
  const all = [
    read(join(folder, "settings.json")),
    shared,
    read(join(project, ".claude", "settings.local.json")),
    ...managed,
  ];
  // A project's shared file can switch hooks off, but not on again.
  const overHooks = all.filter((layer) => layer !== shared || fields(layer.value).disableAllHooks === true);
  const listing = (key: string) => valuesAt(managed, [key]).filter(({ value }) => namesSkillsFolder(value));
  return [
    ...blockerAt(overHooks, ["disableAllHooks"], isTrue, "Remove it."),
    ...blockerAt(all, ["enabledPlugins", PLUGIN], isFalse, `Run \`claude plugin enable ${PLUGIN}\`.`),
    ...blockerAt(managed, ["allowManagedHooksOnly"], isTrue, "Only your administrator can lift it."),
    ...blockerAt(
      managed,
      ["strictPluginOnlyCustomization"],
      (value) => value === true || strings(value).some((part) => part === "hooks" || part === "skills"),
      "Only your administrator can lift it.",
    ),
    // The lists of several managed files are joined.
    ...blockerAt(
      managed,
      ["strictKnownMarketplaces"],
      (value) => Array.isArray(value) && listing("strictKnownMarketplaces").length === 0,
      `Ask your administrator to add ${SKILLS_FOLDER}.`,
    ),
    ...listing("blockedMarketplaces").map(({ file }) => ({
      setting: "blockedMarketplaces",
      file,
      remedy: `Ask your administrator to remove ${SKILLS_FOLDER}.`,
    })),
    ...MODES_WITHOUT_PLUGINS.flatMap((name) => blockerAt(all, ["env", name], isOn, "Remove it.")),
    ...MODES_WITHOUT_PLUGINS.filter((name) => isOn(env[name])).map((setting) => ({ setting, remedy: "Unset it." })),
  ];
}

function namesSkillsFolder(sources: unknown): boolean {
  return list(sources).some(({ source }) => source === "skills-dir");
}

/** The organization's settings, as Claude Code last fetched them, come before the machine's files. */
function managedLayers(surroundings: Surroundings): Layer[] {
  const fetched = read(join(surroundings.folder, "remote-settings.json"));
  if (Object.keys(fetched.value ?? {}).length > 0) return [fetched];
  const folder = systemPath(surroundings, "/etc/claude-code", "/Library/Application Support/ClaudeCode");
  return [join(folder, "managed-settings.json"), ...dropIns(join(folder, "managed-settings.d"))].map(read);
}

function dropIns(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/.test(name));
    return names.sort().map((name) => join(folder, name));
  } catch {
    return [];
  }
}
