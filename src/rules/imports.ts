import { realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti } from "jiti";
import { Refusal } from "../core/errors.ts";
import { isFile, readUserFile } from "../system/files.ts";
import { LIBRARIES } from "../system/libraries.ts";

export const CODE_FILE = /\.[cm]?[jt]s$/i;

export interface Ingredients {
  files: string[];
  /** Paths where a file that counts could still appear. */
  sought: string[];
}

const MAY_IMPORT = /\.[cm]?[jt]sx?$/i;
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*(["'`])([^"'`\n]+)\1/g;
const EXTENSIONS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx", ".json"];
const ENDINGS = ["", ...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`)];
const MOST_FILES = 2000;

let loader: Jiti | undefined;

/**
 * A code file and all that it imports by a literal name, packages included. It reads text and runs nothing, so it
 * errs on the side of listing too much.
 */
export function withImports(entry: string): Ingredients {
  const found = new Set([entry]);
  const sought = new Set<string>();
  for (const file of found) {
    if (!MAY_IMPORT.test(file)) continue;
    for (const [, , specifier = ""] of textOf(file, entry).matchAll(SPECIFIER)) {
      if (isBuiltin(specifier) || specifier === "tactful" || LIBRARIES.includes(specifier)) continue;
      const meanings = (/^(\.{1,2}$|\.{0,2}\/)/.test(specifier) ? asPath : asPackage)(specifier, realpathSync(file));
      const present = meanings.files.filter(isFile);
      for (const path of present) found.add(path);
      if (present.length === 0 && !file.includes("/node_modules/"))
        for (const path of meanings.sought) sought.add(path);
    }
    if (found.size > MOST_FILES) throw new Refusal(`${entry} imports more than ${MOST_FILES} files.`);
  }
  return { files: [...found], sought: [...sought] };
}

/** A package's large bundle is covered as it is, without following its imports. */
function textOf(file: string, entry: string): string {
  try {
    return readUserFile(file);
  } catch (error) {
    if (file === entry) throw error;
    return "";
  }
}

/** Every file that the name could mean, since which one wins depends on the loader. */
function asPath(specifier: string, importer: string): Ingredients {
  const path = resolve(dirname(importer), specifier);
  const asTypeScript = path.replace(/\.([cm]?)js$/, ".$1ts");
  const manifest = join(path, "package.json");
  const main = isFile(manifest) ? [manifest, ...required(specifier, importer)] : [];
  return { files: [...ENDINGS.map((ending) => path + ending), asTypeScript, ...main], sought: [dirname(path), path] };
}

/** A package can have one entry for `require` and another for `import`, and its manifest says which. */
function asPackage(specifier: string, importer: string): Ingredients {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  const folders = (createRequire(importer).resolve.paths(specifier) ?? []).map((modules) => join(modules, name));
  const manifests = folders.map((folder) => join(folder, "package.json"));
  const manifest = manifests.find(isFile);
  const forImport = manifest ? [manifest, ...imported(specifier, importer)] : [];
  return { files: [...required(specifier, importer), ...forImport], sought: [...folders, ...manifests] };
}

function required(specifier: string, importer: string): string[] {
  try {
    return [createRequire(importer).resolve(specifier)];
  } catch {
    return [];
  }
}

/** The loader's own answer. It takes some 14 MB, so it is loaded only once a rule uses a package. */
function imported(specifier: string, importer: string): string[] {
  loader ??= (createRequire(import.meta.url)("jiti") as typeof import("jiti")).createJiti(import.meta.url, {
    fsCache: false,
  });
  const url = loader.esmResolve(specifier, { parentURL: pathToFileURL(importer).href, try: true });
  return url?.startsWith("file:") ? [fileURLToPath(url)] : [];
}
