/** No system takes a longer path, and the bound keeps a long row of `cd` linear. */
const LONGEST_PATH = 4096;

/** `path` as seen from `folder`, without `.` and `..`. A leading `~` is a root of its own. Undefined if unknown. */
export function resolvePath(folder: string | undefined, path: string): string | undefined {
  const root = /^(\/|~[^/]*)/.exec(path)?.[0];
  let resolved = root ?? folder;
  if (resolved === undefined || path.length > LONGEST_PATH) return undefined;
  for (const name of path.slice(root?.length).split("/")) {
    if (name === "..") {
      const slash: number = resolved.lastIndexOf("/");
      if (slash === -1) return undefined;
      resolved = resolved.slice(0, slash || 1);
    } else if (name !== "" && name !== ".") resolved += resolved === "/" ? name : `/${name}`;
  }
  return resolved.length > LONGEST_PATH ? undefined : resolved;
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
