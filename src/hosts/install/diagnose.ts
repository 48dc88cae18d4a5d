import { existsSync, statSync } from "node:fs";
import { formatRelative } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import type { Paths } from "../../system/paths.ts";
import { addressOf, heardPath } from "../address.ts";
import { hostNamed } from "../index.ts";
import { readText } from "./files.ts";
import { type Receipt, readReceipts } from "./receipts.ts";
import { withEntry } from "./settings.ts";

export function diagnoseInstallations(paths: Paths, now: number): Diagnosis[] {
  const receipts = readReceipts(paths);
  if (receipts.length === 0)
    return [{ name: "agents", status: "ok", text: "None is connected. `tactful install` does that." }];
  return receipts.map((receipt) => {
    try {
      return { name: receipt.host, ...diagnose(receipt, paths, now) };
    } catch (error) {
      return { name: receipt.host, status: "problem", text: messageOf(error) };
    }
  });
}

function diagnose({ host: name, folder, installedAt }: Receipt, paths: Paths, now: number): Omit<Diagnosis, "name"> {
  const host = hostNamed(name);
  const address = addressOf(paths, name);
  const { files, settings } = host.plan(folder, address);
  const remedy = `Run \`tactful install ${name}\`.`;

  const missing = [address.script, ...Object.keys(files)].find((path) => !existsSync(path));
  if (missing) return { status: "problem", text: `${missing} is gone. ${remedy}` };
  if (settings && withEntry(settings)) {
    return { status: "warning", text: `${settings.path} lacks the entry to ${settings.purpose}. ${remedy}` };
  }
  if (Object.entries(files).some(([path, content]) => readText(path) !== content)) {
    return { status: "warning", text: `The adapter in ${folder} is not this version's. ${remedy}` };
  }
  const heardAt = statSync(heardPath(paths, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (heardAt < installedAt)
    return { status: "warning", text: `Installed, but no hook has fired yet. ${host.nextStep}` };
  return { status: "ok", text: `Installed in ${folder}, and last heard from ${formatRelative(heardAt, now)}.` };
}
