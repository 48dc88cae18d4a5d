import type { Paths } from "../../system/paths.ts";
import { addressOf } from "../address.ts";
import { findHost } from "../index.ts";
import { readText, writeText } from "./files.ts";
import { isOurs } from "./installation.ts";
import type { Receipt } from "./receipts.ts";
import { environmentOf, hostScript } from "./script.ts";

/**
 * Brings Tactful's own script and adapter bundle up to this version, where they are installed. It leaves hooks and
 * settings to `tactful install`, since a host may ask the person to trust a change in them.
 */
export function refreshInstallation({ host: name, folder }: Receipt, paths: Paths): void {
  const host = findHost(name);
  const address = addressOf(paths, name);
  if (!host || !isOurs(address.script)) return;
  const script = hostScript(host, paths, environmentOf(readText(address.script) ?? ""));
  const bundles = Object.entries(host.plan(folder, address).files).filter(([path]) => path.endsWith(".js"));
  for (const [path, content] of [[address.script, script] as const, ...bundles]) {
    if (isOurs(path) && readText(path) !== content) writeText(path, content);
  }
}
