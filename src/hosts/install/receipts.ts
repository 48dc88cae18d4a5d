import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import type { Paths } from "../../system/paths.ts";
import { hostsFolder } from "../address.ts";
import type { Addition } from "./settings.ts";

/** What installing did that the files themselves do not show. One person may keep several folders for a host. */
export interface Receipt {
  host: string;
  folder: string;
  /** When the files in that folder last changed. */
  installedAt: number;
  createdFolders: string[];
  addition?: Addition;
}

const SUFFIX = ".receipt.json";

export function receiptPath(paths: Paths, host: string, folder: string): string {
  return join(hostsFolder(paths), `${host}-${digest(folder)}${SUFFIX}`);
}

export function readReceipts(paths: Paths): Receipt[] {
  const folder = hostsFolder(paths);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(SUFFIX)) : [];
  return names.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}
