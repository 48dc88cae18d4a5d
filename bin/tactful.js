#!/usr/bin/env node
// This is CommonJS, by the package.json beside it: starting the loader of ES modules takes longer than most commands.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

/** Runs a bundle from the code that the build compiled. Another version of Node ignores that, and compiles it anew. */
function load(name) {
  const dist = join(__dirname, "..", "dist");
  const filename = join(dist, `${name}.js`);
  const script = new Script(readFileSync(filename, "utf8"), {
    filename,
    cachedData: readFileSync(`${filename}.cache`),
  });
  const bundle = {};
  script.runInThisContext()(require, bundle, dist);
  return bundle.exports;
}

const [first, second] = process.argv.slice(2);

if (first === "statusline" && second === undefined) load("statusline").printStatusline({});
else if (first === "hook" || !load("everyday").runEveryday()) import("../dist/cli.js");
