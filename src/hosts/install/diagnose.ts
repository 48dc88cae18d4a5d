import { existsSync, statSync } from "node:fs";
import { formatRelative } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import type { Paths } from "../../system/paths.ts";
import { addressOf, heardPath } from "../address.ts";
import type { Blocker, Host, Surroundings } from "../host.ts";
import { hostNamed } from "../index.ts";
import { readText } from "./files.ts";
import { type Receipt, readReceipts } from "./receipts.ts";
import { withEntry } from "./settings.ts";

type Whereabouts = Pick<Surroundings, "project" | "env">;

/** A sentence for each thing that keeps a host from running Tactful's adapter. */
export function describeBlockers(host: Host, surroundings: Surroundings): string[] {
  const off = surroundings.env.TACTFUL_OFF === "1" ? [{ setting: "TACTFUL_OFF", remedy: "Unset it." }] : [];
  return [...host.blockers(surroundings), ...off].map(
    ({ setting, file = "the environment", remedy }: Blocker) =>
      `${setting} in ${file} keeps ${host.title} from running Tactful's hooks. ${remedy}`,
  );
}

export function diagnoseInstallations(paths: Paths, place: Whereabouts, now: number): Diagnosis[] {
  const receipts = readReceipts(paths);
  if (receipts.length === 0)
    return [{ name: "agents", status: "ok", text: "None is connected. `tactful install` does that." }];
  return receipts.map((receipt) => {
    try {
      return { name: receipt.host, ...diagnose(receipt, paths, place, now) };
    } catch (error) {
      return { name: receipt.host, status: "problem", text: messageOf(error) };
    }
  });
}

function diagnose(
  { host: name, folder, installedAt }: Receipt,
  paths: Paths,
  place: Whereabouts,
  now: number,
): Omit<Diagnosis, "name"> {
  const host = hostNamed(name);
  const address = addressOf(paths, name);
  const { files, settings } = host.plan(folder, address);
  const remedy = `Run \`tactful install ${name}\`.`;

  const missing = [address.script, ...Object.keys(files)].find((path) => !existsSync(path));
  if (missing) return { status: "problem", text: `${missing} is gone. ${remedy}` };
  const lastHeard = statSync(heardPath(paths, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const heardAt = lastHeard < installedAt ? undefined : lastHeard;
  const blockers = describeBlockers(host, { ...place, folder, heardAt });
  if (blockers.length > 0) return { status: "problem", text: blockers.join(" ") };
  if (settings && withEntry(settings)) {
    return { status: "warning", text: `${settings.path} lacks the entry to ${settings.purpose}. ${remedy}` };
  }
  if (Object.entries(files).some(([path, content]) => readText(path) !== content)) {
    return { status: "warning", text: `The adapter in ${folder} is not this version's. ${remedy}` };
  }
  if (heardAt === undefined)
    return { status: "warning", text: `Installed, but no hook has fired yet. ${host.nextStep}` };
  return { status: "ok", text: `Installed in ${folder}, and last heard from ${formatRelative(heardAt, now)}.` };
}
