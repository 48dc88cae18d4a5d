import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { rehearse } from "./rehearse.js";

/** Bundles start faster and take less memory than hundreds of modules. */
const shared = {
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's other build cannot be bundled.
  mainFields: ["module", "main"],
  external: ["libsql", "jiti", "undici", "ink", "react"],
  logLevel: "warning",
};
// Bundled CommonJS packages call require().
const banner = {
  js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
};

/** For bin/tactful.js, which calls this function. */
const precompiled = {
  ...shared,
  outdir: "dist/precompiled",
  format: "cjs",
  banner: { js: '(function (require, module, __dirname, __filename) { "use strict";' },
  footer: { js: "})" },
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  define: { "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
};

/** Loading these takes longer than an everyday command, and few need them. Each export loads its module when read. */
const onFirstUse = {
  name: "on-first-use",
  setup(plugin) {
    const filter = /^node:(child_process|crypto|module|os|readline|(fs|readline|timers)\/promises|stream\/consumers)$/;
    plugin.onResolve({ filter }, ({ path }) => ({ path, namespace: "on-first-use" }));
    plugin.onLoad({ filter, namespace: "on-first-use" }, ({ path }) => ({
      contents: `for (const name of ${JSON.stringify(Object.keys(process.getBuiltinModule(path)))})
        Object.defineProperty(exports, name, { get: () => process.getBuiltinModule("${path}")[name] });`,
    }));
  },
};

/** These have one function, and large tables that most runs never need. Each is loaded when that is first called. */
const onFirstCall = {
  name: "on-first-call",
  setup(plugin) {
    const filter = /^(markdown-it|string-width|wrap-ansi)$/;
    plugin.onResolve({ filter }, ({ path, namespace }) =>
      namespace === "file" ? { path, namespace: "on-first-call" } : undefined,
    );
    plugin.onLoad({ filter, namespace: "on-first-call" }, ({ path }) => ({
      contents: `export default (...args) => require(${JSON.stringify(fileURLToPath(import.meta.resolve(path)))}).default(...args);`,
      resolveDir: ".",
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    banner,
    splitting: true,
    chunkNames: "cli/[name]-[hash]",
    entryPoints: { cli: "src/cli/main.ts" },
  }),
  // One file each, so that an upgrade takes nothing from under a running daemon.
  build({
    ...precompiled,
    plugins: [onFirstUse, onFirstCall],
    entryPoints: {
      daemon: "src/daemon/main.ts",
      everyday: "src/cli/everyday.ts",
      hook: "src/cli/commands/hook.ts",
      statusline: "src/cli/commands/statusline.ts",
      listener: "src/web/listener/index.ts",
    },
  }),
  build({ ...shared, banner, entryPoints: { worker: "src/rules/worker/main.ts" } }),
  build({
    ...shared,
    packages: "external",
    splitting: true,
    chunkNames: "library/[name]-[hash]",
    entryPoints: {
      index: "src/index.ts",
      testing: "src/testing/index.ts",
      checklist: "src/checklist/index.ts",
      topic: "src/features/topic/detector/index.ts",
    },
  }),
  build({
    outdir: "dist/web",
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome111", "firefox115", "safari16.4"],
    loader: { ".html": "copy", ".svg": "copy" },
    logLevel: "warning",
    entryNames: "[name]",
    entryPoints: ["page.tsx", "page.css", "page.html", "sign-in.ts", "sign-in.html", "icon.svg"].map(
      (file) => `src/page/${file}`,
    ),
  }),
  // These run inside the hosts.
  build({
    ...shared,
    entryPoints: {
      "plugins/claude-code": "src/hosts/claude-code/mod.ts",
      "plugins/pi": "src/hosts/pi/extension.ts",
      "plugins/opencode": "src/hosts/opencode/plugin.ts",
    },
  }),
]);
// A folder, so that the daemon starts as CommonJS: the loader of ES modules would add a tenth to its start.
mkdirSync("dist/daemon.js");
writeFileSync("dist/daemon.js/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/daemon.js/index.js", 'require("../../bin/tactful.js").load("daemon");\n');
execFileSync("tsc", ["--project", "tsconfig.build.json"], { stdio: "inherit" });
// By this, lua/tactful/version.lua knows a daemon of its own version.
const luaDigests = readdirSync("lua", { recursive: true })
  .filter((file) => file.endsWith(".lua"))
  .map((file) => hash("sha256", readFileSync(`lua/${file}`, "utf8").replaceAll("\r", "")));
writeFileSync("dist/plugin-digest", hash("sha256", luaDigests.sort().join("")));
// Written once all works, and no later: a running daemon restarts when this changes, and stops if it stays away.
writeFileSync("dist/build", String(Date.now()));
await rehearse().catch((error) => console.warn(`Tactful is built, but will start more slowly: ${error.message}`));
