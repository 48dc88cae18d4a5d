#!/usr/bin/env node
// This is CommonJS, by the package.json beside it: starting the loader of ES modules takes longer than most commands.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const FOLDER = join(__dirname, "..", "dist", "precompiled");

/** The bundles that have run, by file, so that the build can save what was compiled for them. */
const scripts = new Map();

/** Runs a bundle from the code that the build saved. Another version of Node ignores that, and compiles it anew. */
function load(name) {
  const filename = join(FOLDER, `${name}.js`);
  const cachedData = readFileSync(`${filename}.cache`);
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  const bundle = {};
  scripts.set(filename, script);
  script.runInThisContext()(require, bundle, FOLDER, filename);
  return bundle.exports;
}

function main(first, second) {
  if (first === "statusline" && second === undefined) load("statusline").printStatusline({});
  else if (first === "hook" || !load("everyday").runEveryday()) import("../dist/cli.js");
}

// The daemon starts through `load` too. A file of its own for that would cost each command a millisecond.
module.exports = { load, scripts };
if (require.main === module) main(...process.argv.slice(2));
