import { dirname, join } from "node:path";
import { strings } from "../fields.ts";
import type { Blocker, Surroundings } from "../host.ts";
import { blockerAt, isFalse, type Layer, matchesWildcard, readLayer, systemPath, valuesAt } from "../install/layers.ts";

const NAME = "tactful";
const OUTSIDE = "Tactful cannot be reached from inside a container.";

export function blockers(surroundings: Surroundings): Blocker[] {
  const all = settingsLayers(surroundings);
  const sandbox = surroundings.env.GEMINI_SANDBOX?.trim().toLowerCase();
  // The lists of all the files are joined.
  const naming = valuesAt(all, ["hooksConfig", "disabled"]).filter(({ value }) => strings(value).includes(NAME));
  return [
    ...blockerAt(all, ["hooksConfig", "enabled"], isFalse, "Set it to true."),
    ...naming.map(({ file }) => ({ setting: "hooksConfig.disabled", file, remedy: `Take "${NAME}" off the list.` })),
    ...blockerAt(
      all,
      ["security", "allowedExtensions"],
      (value) => strings(value).length > 0,
      "While it lists anything, only extensions that Gemini itself installed are loaded.",
    ),
    ...disabledExtension(surroundings),
    ...(sandbox ? [] : blockerAt(all, ["tools", "sandbox"], isContainer, OUTSIDE)),
    ...(sandbox && isContainer(sandbox) ? [{ setting: "GEMINI_SANDBOX", remedy: OUTSIDE }] : []),
  ];
}

function settingsLayers(surroundings: Surroundings): Layer[] {
  const { folder, project, env } = surroundings;
  const systemFolder = systemPath(surroundings, "/etc/gemini-cli", "/Library/Application Support/GeminiCli");
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(systemFolder, "settings.json");
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  const files = [defaults, join(folder, "settings.json"), join(project, ".gemini", "settings.json"), system];
  return [...new Set(files)].map((file) => readLayer(file));
}

/** Each override is a pattern of folders, with `!` to disable. The last that matches decides. */
function disabledExtension({ folder, project }: Surroundings): Blocker[] {
  const enablement = readLayer(join(folder, "extensions", "extension-enablement.json"));
  const isDisabled = (overrides: unknown): boolean =>
    strings(overrides)
      .findLast((override) => matchesWildcard(override.replace(/^!/, ""), `${project}/`))
      ?.startsWith("!") ?? false;
  return blockerAt([enablement], [NAME, "overrides"], isDisabled, `Run \`gemini extensions enable ${NAME}\`.`);
}

/** On macOS, a sandbox that is merely switched on is the system's own, in which sockets can be reached. */
function isContainer(sandbox: unknown): boolean {
  if (typeof sandbox === "object" && sandbox !== null) {
    const { enabled, command = true } = sandbox as { enabled?: unknown; command?: unknown };
    return enabled === true && isContainer(command);
  }
  if (/^(1|true)$/.test(String(sandbox))) return process.platform !== "darwin";
  return /^(docker|podman|runsc|lxc)$/.test(String(sandbox));
}
