import { dirname, join } from "node:path";
import type { Paths } from "../system/paths.ts";
import { guardFiles } from "./guards/files.ts";
import type { AdapterAddress } from "./link.ts";

/** Holds the scripts through which hosts reach Tactful, and the receipts of installing. */
export function hostsFolder({ state }: Paths): string {
  return join(state, "hosts");
}

export function toolListPath(paths: Paths): string {
  return join(hostsFolder(paths), "tools.json");
}

/** An empty file, whose time is that of the host's latest report. */
export function heardPath(paths: Paths, host: string): string {
  return join(hostsFolder(paths), `${host}.heard`);
}

export function isSocketExposed({ socket, state }: Paths): boolean {
  return dirname(socket) !== state;
}

export function addressOf(paths: Paths, host: string): AdapterAddress {
  return {
    socket: paths.socket,
    isExposed: isSocketExposed(paths),
    script: join(hostsFolder(paths), `${host}.sh`),
    toolList: toolListPath(paths),
    guards: guardFiles(paths),
  };
}
