import { basename, join } from "node:path";
import { strings } from "../fields.ts";
import type { Blocker, Surroundings } from "../host.ts";
import { blockerAt, matchesWildcard, readLayer } from "../install/layers.ts";

export const EXTENSION = "extensions/tactful.js";

/** In pi's list of extensions, `-path` excludes, or else `+path` includes, or else `!pattern` excludes. */
export function blockers({ folder }: Surroundings): Blocker[] {
  const paths = [EXTENSION, `./${EXTENSION}`, join(folder, EXTENSION)];
  const excludes = (value: unknown): boolean => {
    const after = (sign: string) => strings(value).flatMap((entry) => (entry[0] === sign ? entry.slice(1) : []));
    const names = (sign: string): boolean => after(sign).some((path) => paths.includes(path));
    const matches = (pattern: string) => [basename(EXTENSION), ...paths].some((path) => matchesWildcard(pattern, path));
    return names("-") || (!names("+") && after("!").some(matches));
  };
  const settings = readLayer(join(folder, "settings.json"));
  return blockerAt([settings], ["extensions"], excludes, "Switch tactful.js on with `pi config`.");
}
