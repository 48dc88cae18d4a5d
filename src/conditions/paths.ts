import { resolvePath } from "../shell/index.ts";
import type { Libraries, Matcher } from "./patterns.ts";

/** What conditions need to know of the computer. */
export interface Surroundings {
  /** The project's root or, outside one, the working folder. */
  root: string;
  home: string;
  /** Resolves symlinks, as far as the path exists. */
  realPath(path: string): string;
  branch(): string | undefined;
}

/** One name of a file. */
export interface Name {
  absolute: string;
  where: Pick<Surroundings, "root" | "home">;
}

export interface File {
  /** As the call or event has it. */
  path: string;
  /** From the project's root, where it lies within it. */
  shown: string;
  /** With every symlink resolved. */
  real: Name;
  /** All the names that it goes by. */
  names: Name[];
}

export function fileAt(path: string, where: Surroundings): File {
  const { root, home } = where;
  const absolute = resolvePath(root, withHome(path, home)) ?? path;
  const real = where.realPath(absolute);
  const slash = absolute.lastIndexOf("/");
  // A link keeps its own name, also where the folder above it is reached through another.
  const link = real === absolute ? real : where.realPath(absolute.slice(0, slash) || "/") + absolute.slice(slash);
  // The shell's `.env*` takes in `.env`.
  const names = new Set([absolute, link, real, real.replace(/(?<=[^/*])\*+$/, "")]);
  return {
    path,
    shown: within(root, absolute) || within(root, link) || absolute,
    real: { absolute: real, where },
    names: [...names].map((name) => ({ absolute: name, where })),
  };
}

/** `(auth)` and `[[...slug]]` are folders of web frameworks, and of no use as patterns. */
const NAME_IN_BRACKETS = /(?<![@!+*?\\])\([^()|]*\)|\[\[[^:\]]*\]\]/g;

export function globMatcher(written: string, libraries: Libraries): Matcher<Name> {
  if (/^!(?!\()/.test(written)) throw new Error("To leave files out, use unless");
  const whole = written.endsWith("/") ? `${written}**` : written;
  const [, anchor = "", glob = ""] = /^(\/|~\/|\.\/|(?:\.\.\/)+)?(.*)$/s.exec(whole) ?? [];
  // As in .gitignore, a plain name may be a folder's.
  const inside = glob === "" || /[*?]/.test(glob) ? [] : [`${whole.includes("/") ? "" : "**/"}${glob}/**`];
  const matcherOf = (globs: string[]): ((path: string) => boolean) =>
    libraries.picomatch()(globs.flatMap(readingsOf), { dot: true, windows: false, strictBrackets: true });
  const [matches, holds] = [matcherOf([glob]), matcherOf(inside)];
  const isBelow = (folder: string | undefined, path: string): boolean => {
    const rest = folder === undefined ? undefined : within(folder, path);
    return Boolean(rest && (matches(rest) || holds(rest)));
  };
  const test = ({ absolute, where: { root, home } }: Name): boolean => {
    if (!whole.includes("/")) return isBelow(dirOf(absolute), absolute) || holds(within(root, absolute) ?? "");
    // A leading slash means the project's root to those who know .gitignore, and the disk's to all others.
    if (anchor === "/" || whole.startsWith("**/")) return isBelow(root, absolute) || isBelow("/", absolute);
    return isBelow(anchor === "~/" ? home : resolvePath(root, anchor), absolute);
  };
  return { test, clues: [glob.replace(/[([{\\].*/s, "").split(/[*?/!+@]/)] };
}

/** Brackets may be a pattern, as in `[ab].ts`, or part of a name, as in `[post-id].ts`. */
function readingsOf(glob: string): string[] {
  const literally = (text: string): string => text.replace(/(?<!\\)[()[\]]/g, "\\$&");
  return [...new Set([glob.replace(NAME_IN_BRACKETS, literally), literally(glob)])];
}

function dirOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

function withHome(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}

/** The path from the folder; undefined if it lies outside. */
function within(folder: string, path: string): string | undefined {
  const prefix = folder === "/" ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}
