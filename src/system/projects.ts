import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/**
 * The root of the git work tree that holds a path or, outside one, the nearest folder with a root marker.
 * A marker in the home folder is ignored, since it would make everything below it one project.
 */
export function findProject(path: string, markers: readonly string[]): string | undefined {
  let marked: string | undefined;
  for (let folder = realPath(path); ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (!marked && folder !== homedir() && markers.some((marker) => existsSync(join(folder, marker)))) marked = folder;
    if (dirname(folder) === folder) return marked;
  }
}

/** Resolves symlinks as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync(absolute) : join(realPath(dirname(absolute)), basename(absolute));
}
