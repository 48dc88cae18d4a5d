import { posix } from "node:path";
import type { Context } from "../../core/context.ts";
import { docSettings, testSettings } from "./settings.ts";

const SOURCE_EXTENSIONS = new Set(
  `asm astro bash c cc cjs clj cljc cljs cpp cr cs css cts cu cxx d dart el elm erl ex exs f90 fish fnl fs gd gleam go
  gql graphql groovy h hh hpp hrl hs html java jl js jsx kt kts less lisp lua m mjs ml mli mm mts nim nix php pl pm
  proto ps1 py pyi pyx r rb rkt rs s sass scala scm scss sh sol sql sv svelte swift tcl tf ts tsx v vb vim vue zig
  zsh`.split(/\s+/),
);

const DOC_FILE =
  /\.(md|mdx|markdown|rst|adoc|asciidoc|org|pod|texi)$|(^|\/)(readme|changelog|changes|news|contributing)(\.txt)?$/i;
const DOC_FOLDER = /(^|\/)(docs?|documentation|man)\//i;
const GENERATED =
  /(^|\/)(\.git|\.venv|node_modules|vendor|third_party|__generated__)\/|^(dist|build|target|coverage)\/|\.(min|pb|gen|generated)\.\w+$|_pb2\.py$/;
const TEST_FILE = /(^|\/)(tests?|specs?|__tests__|e2e)\/|(^|\/)test_[^/]*$|[._-](test|spec)\.\w+$|Tests?\.\w+$/;

interface FileKinds {
  isSource(path: string): boolean;
  isDoc(path: string): boolean;
  isTest(path: string): boolean;
}

/** Judges by name alone. A path is absolute, or from the project's root; one outside the project is of no kind. */
export function fileKinds(context: Pick<Context, "project" | "cwd" | "settings">): FileKinds {
  const root = context.project ?? context.cwd;
  const within = (path: string): string => posix.relative(root, posix.resolve(root, path));
  const extensions = context.settings(testSettings).extensions.map((name) => name.replace(/^\*?\./, "").toLowerCase());
  const docPaths = context.settings(docSettings).paths.map(within);

  const isListedDoc = (path: string): boolean => docPaths.some((doc) => path === doc || path.startsWith(`${doc}/`));
  const hasSourceExtension = (path: string): boolean => {
    const extension = posix.extname(path).slice(1).toLowerCase();
    return SOURCE_EXTENSIONS.has(extension) || extensions.includes(extension);
  };
  // Deeper down, a folder named `docs` may well hold the code of a feature by that name.
  const isDoc = (path: string): boolean =>
    isListedDoc(path) ||
    DOC_FILE.test(path) ||
    DOC_FOLDER.exec(path)?.index === 0 ||
    (DOC_FOLDER.test(path) && !hasSourceExtension(path));
  const kind =
    (matches: (path: string) => boolean) =>
    (path: string): boolean => {
      const inner = within(path);
      return !inner.startsWith("../") && !GENERATED.test(inner) && matches(inner);
    };

  return {
    isSource: kind((path) => hasSourceExtension(path) && !isDoc(path)),
    isDoc: kind(isDoc),
    isTest: kind((path) => TEST_FILE.test(path)),
  };
}
